add_executable(tutti-report
    main.cpp analysis_report.cpp graph_report.cpp html.cpp limit_report.cpp output.cpp pictures_of_scenes.cpp program_report.cpp
    scenario_report.cpp trace_report.cpp tuning_report.cpp)
target_link_libraries(tutti-report PRIVATE tutti_plots)
target_precompile_headers(tutti-report REUSE_FROM tutti_plots)
