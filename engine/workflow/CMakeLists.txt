tutti_engine_library(workflow USES project SOURCES
    comparison.cpp graph_data.cpp graph_kernels.cpp graph_server.cpp graph_session.cpp random_graphs.cpp
    reports.cpp run_board.cpp run_graph.cpp run_policies.cpp run_trace.cpp)
