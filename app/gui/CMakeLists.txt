tutti_find_sources(sources EXCEPT main.cpp)
add_library(tutti_gui STATIC ${sources} shell/page.h) # moc finds other headers by their sources.
set_target_properties(tutti_gui PROPERTIES AUTOMOC ON)
target_link_libraries(tutti_gui PUBLIC tutti_plots ${QSCINTILLA_LIBRARY})
target_precompile_headers(tutti_gui REUSE_FROM tutti_plots)
file(GLOB resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg ${PROJECT_SOURCE_DIR}/resources/themes/*)
qt_add_resources(tutti_gui resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

add_executable(tutti-gui main.cpp)
target_link_libraries(tutti-gui PRIVATE tutti_gui)
target_precompile_headers(tutti-gui REUSE_FROM tutti_plots)
add_dependencies(tutti-gui tutti tutti-plugin tutti-report plugins)
