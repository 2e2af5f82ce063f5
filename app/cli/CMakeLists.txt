add_executable(tutti
    main.cpp console.cpp interrupt.cpp
    devices.cpp export.cpp init.cpp inspect.cpp report.cpp results.cpp selftest.cpp space.cpp trace.cpp tune.cpp)
target_include_directories(tutti PRIVATE ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(tutti PRIVATE tutti_project CLI11::CLI11)
target_precompile_headers(tutti REUSE_FROM tutti_core)
