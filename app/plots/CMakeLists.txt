add_library(tutti_plots STATIC
    cell_plot.cpp colours.cpp convergence_plot.cpp file_dialogs.cpp graph_painter.cpp graph_scene.cpp
    histogram_plot.cpp makespan_plot.cpp pictures.cpp plot.cpp samples_plot.cpp space_map_plot.cpp
    partition/kernel_groups.cpp partition/level_plot.cpp partition/schedule_plot.cpp partition/slowdown_plot.cpp
    results/distribution_plot.cpp results/effects_plot.cpp results/importance_plot.cpp results/metric_axis.cpp
    results/parallel_plot.cpp results/pareto_plot.cpp results/portability_plot.cpp results/result_map_plot.cpp
    results/search_path_plot.cpp results/strategies_plot.cpp
    timeline/lane_painter.cpp timeline/scene.cpp timeline/scene_painter.cpp timeline/time_scale.cpp
    timeline/track_rows.cpp)
set_target_properties(tutti_plots PROPERTIES AUTOMOC ON)
target_include_directories(tutti_plots PUBLIC ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(tutti_plots PUBLIC tutti_workflow QCustomPlotQt6::QCustomPlotQt6 Qt6::Widgets Qt6::Svg Qt6::Concurrent)
target_precompile_headers(tutti_plots PRIVATE
    <filesystem> <thread> <variant> <fmt/format.h> <nlohmann/json.hpp> <QtConcurrent> <QtWidgets> <qcustomplot.h>)
