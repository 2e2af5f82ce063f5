tutti_engine_library(workflow USES project SOURCES
    checkup.cpp comparison.cpp graph_data.cpp graph_devices.cpp graph_kernels.cpp graph_loading.cpp graph_server.cpp
    graph_session.cpp random_graphs.cpp reports.cpp run_board.cpp run_graph.cpp run_policies.cpp run_trace.cpp
    worker_requests.cpp
    loop/applied_plan.cpp loop/graph_tuning.cpp loop/graph_winners.cpp loop/hot_kernels.cpp loop/story.cpp
    loop/trace_scenario.cpp
    scenario/core_pool.cpp scenario/device_session.cpp scenario/division_cases.cpp scenario/partition_plugins.cpp
    scenario/queue_threads.cpp scenario/real_kernels.cpp scenario/rig.cpp scenario/simulation.cpp scenario/tables.cpp)
tutti_embed(tutti_workflow ${CMAKE_CURRENT_SOURCE_DIR}/scenario/division_cases.inc division_cases.text)
