tutti_engine_library(runtime USES tune plugin SOURCES
    core.cpp graph_links.cpp history.cpp interface.cpp job.cpp machine.cpp task_builder.cpp
    kernels/host_code.cpp kernels/kernel_state.cpp kernels/side_by_side.cpp kernels/source_code.cpp
    memory/device_memory.cpp memory/hazards.cpp memory/memory_state.cpp memory/spill.cpp
    policies/heft_plan.cpp policies/learning.cpp policies/placers.cpp policies/registry.cpp policies/standing.cpp
    scheduling/dependencies.cpp scheduling/execution.cpp scheduling/lanes.cpp scheduling/scheduler.cpp)
