tutti_engine_library(partition USES device trace SOURCES
    assessment.cpp balancer.cpp checks.cpp fit.cpp gpu.cpp history.cpp history_trace.cpp layout.cpp planner.cpp
    simulation/memory_system.cpp simulation/pipe_traffic.cpp simulation/simulator.cpp)
