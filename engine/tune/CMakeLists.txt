tutti_engine_library(tune USES search store trace SOURCES
    arbiter.cpp argument_plan.cpp assignment.cpp bench.cpp compile_cache.cpp compile_pool.cpp device_sweep.cpp
    cpu_watch.cpp discovery.cpp drift_watch.cpp finals.cpp formulas.cpp guarded_buffer.cpp guidance.cpp
    hardware_lock.cpp journal.cpp levelling.cpp loaded_task.cpp long_sums.cpp measurement.cpp measurer.cpp
    measuring_service.cpp message.cpp replays.cpp sampler.cpp selftest.cpp stage.cpp strategy_plugins.cpp sweep.cpp
    task.cpp trial.cpp worker.cpp worker_main.cpp workload.cpp workshop.cpp
    remote/agent.cpp remote/agent_main.cpp remote/crew.cpp remote/device_server.cpp remote/hosts.cpp
    remote/remote_device.cpp remote/seating.cpp remote/site.cpp remote/ssh_site.cpp remote/team.cpp)

tutti_engine_library(online USES tune SOURCES
    online/c_interface.cpp online/campaign.cpp online/code_server.cpp online/conductor.cpp online/libraries.cpp
    online/participant.cpp online/problem.cpp online/recorder.cpp online/setup.cpp)

# Only this module links MPI, so that Tutti starts where there is none, and can use a cluster's own.
if(MPI_C_FOUND)
    add_library(tutti_mpi MODULE remote/tutti_mpi.c)
    target_link_libraries(tutti_mpi PRIVATE MPI::MPI_C)
    set_target_properties(tutti_mpi PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tutti C_VISIBILITY_PRESET default INSTALL_RPATH_USE_LINK_PATH ON)
    add_dependencies(tutti_tune tutti_mpi)
    install(TARGETS tutti_mpi LIBRARY DESTINATION lib/tutti)
endif()
install(FILES remote/tutti_mpi.c DESTINATION share/tutti)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tutti)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/remote/tutti_mpi.c ${PROJECT_BINARY_DIR}/share/tutti/tutti_mpi.c SYMBOLIC)
