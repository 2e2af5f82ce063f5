tutti_engine_library(iris USES project EXCEPT interface.cpp)

add_library(iris SHARED interface.cpp)
set_target_properties(iris PROPERTIES
    SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exported.map)
target_include_directories(iris PUBLIC ${PROJECT_SOURCE_DIR}/engine/include)
target_link_libraries(iris PRIVATE tutti_iris)
target_link_options(iris PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exported.map)
target_precompile_headers(iris REUSE_FROM tutti_core)
