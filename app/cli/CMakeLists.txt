add_executable(tutti
    main.cpp console.cpp graph_options.cpp interrupt.cpp paths.cpp reference.cpp results_options.cpp scenario_options.cpp
    calibrate.cpp check.cpp compare.cpp devices.cpp doctor.cpp export.cpp hosts.cpp import.cpp init.cpp inspect.cpp
    keep.cpp merge.cpp plan.cpp plugins.cpp replay.cpp report.cpp results.cpp run.cpp selftest.cpp simulate.cpp space.cpp
    stage.cpp trace.cpp tune.cpp)
target_include_directories(tutti PRIVATE ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(tutti PRIVATE tutti_workflow CLI11::CLI11)
target_precompile_headers(tutti REUSE_FROM tutti_core)
