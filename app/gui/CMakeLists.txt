add_library(tutti_gui STATIC
    docks/devices_dock.cpp docks/files_dock.cpp docks/host_dialog.cpp docks/problems_dock.cpp
    editor/code_editor.cpp editor/draft.cpp editor/editor_tabs.cpp editor/find_field.cpp
    graph/comparison_pane.cpp graph/graph_document.cpp graph/graph_page.cpp graph/graph_page_layout.cpp
    graph/graph_view.cpp graph/task_facts.cpp graph/task_form.cpp
    jobs/controlled_job.cpp jobs/file_watch.cpp jobs/graph_job.cpp jobs/report_job.cpp jobs/result_feed.cpp
    jobs/scenario_job.cpp jobs/tuning_job.cpp
    partition/device_pane.cpp partition/list_pane.cpp partition/partition_page.cpp partition/partition_page_layout.cpp
    partition/plan_pane.cpp partition/policies_pane.cpp partition/scenario_document.cpp partition/schedule_view.cpp
    plugins/parameter_form.cpp plugins/plugins_dock.cpp plugins/policy_catalogue.cpp
    project/field_text.cpp project/new_project_wizard.cpp project/object_form.cpp project/project_form.cpp
    project/settings_dialog.cpp project/stage_dialog.cpp
    results/choices.cpp results/file_bar.cpp results/outcome_panes.cpp results/parameter_panes.cpp
    results/ranking_model.cpp results/result_library.cpp results/results_page.cpp results/results_page_files.cpp
    results/results_pane.cpp results/rows_pane.cpp
    space/configuration_pane.cpp space/funnel_view.cpp space/map_pane.cpp space/parameter_table.cpp
    space/space_analysis.cpp space/space_page.cpp
    timeline/navigation.cpp timeline/overview.cpp timeline/timeline.cpp timeline/timeline_input.cpp
    trace/analysis_tabs.cpp trace/search_bar.cpp trace/slice_details.cpp trace/table_pane.cpp trace/trace_page.cpp
    tune/details_pane.cpp tune/options_bar.cpp tune/replay_pane.cpp tune/result_model.cpp
    tune/strategies_pane.cpp tune/study_pane.cpp tune/summary_panel.cpp tune/tune_page.cpp
    welcome/welcome_page.cpp
    widgets/discarding.cpp widgets/focus.cpp widgets/inspection_bar.cpp widgets/invitation.cpp widgets/labels.cpp
    widgets/progress_strip.cpp widgets/splitters.cpp widgets/text_table.cpp widgets/theme.cpp
    window/command_palette.cpp window/dropped_files.cpp window/main_window.cpp window/main_window_loop.cpp window/main_window_menus.cpp
    window/main_window_opening.cpp window/main_window_scenarios.cpp window/main_window_wiring.cpp
    window/manual_window.cpp window/page_rail.cpp window/project_actions.cpp window/run_controls.cpp
    window/workspace.cpp window/checkup_dialog.cpp)
set_target_properties(tutti_gui PROPERTIES AUTOMOC ON)
target_link_libraries(tutti_gui PUBLIC tutti_plots ${QSCINTILLA_LIBRARY})
target_precompile_headers(tutti_gui REUSE_FROM tutti_plots)
file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/resources/themes/*)
qt_add_resources(tutti_gui resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

add_executable(tutti-gui main.cpp)
target_link_libraries(tutti-gui PRIVATE tutti_gui)
target_precompile_headers(tutti-gui REUSE_FROM tutti_plots)
add_dependencies(tutti-gui tutti tutti-plugin tutti-report plugins)
