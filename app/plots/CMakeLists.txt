tutti_find_sources(sources)
add_library(tutti_plots STATIC ${sources})
set_target_properties(tutti_plots PROPERTIES AUTOMOC ON)
target_include_directories(tutti_plots PUBLIC ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(tutti_plots PUBLIC tutti_loop tutti_doctor QCustomPlotQt6::QCustomPlotQt6 Qt6::Widgets Qt6::Svg Qt6::Concurrent)
target_precompile_headers(tutti_plots PRIVATE
    <filesystem> <thread> <variant> <fmt/format.h> <nlohmann/json.hpp> <QtConcurrent> <QtWidgets> <qcustomplot.h>)
