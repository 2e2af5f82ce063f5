# Each folder includes only from the folders before it.
add_subdirectory(core)
add_subdirectory(hardware)
add_subdirectory(trace)
add_subdirectory(space)
add_subdirectory(plugin)
add_subdirectory(search)
add_subdirectory(device)
add_subdirectory(python)
add_subdirectory(store)
add_subdirectory(worker)
add_subdirectory(kernel)
add_subdirectory(runtime)
add_subdirectory(project)
add_subdirectory(tune)
add_subdirectory(online)
add_subdirectory(partition)
add_subdirectory(graph)
add_subdirectory(capture)
add_subdirectory(loop)
add_subdirectory(doctor)
add_subdirectory(iris)

# What users' programs link: the interfaces of include/tutti, and no other symbol.
add_library(tutti_public SHARED trace/profiling/c_interface.cpp)
set_target_properties(tutti_public PROPERTIES
    OUTPUT_NAME tutti SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exported.map)
target_include_directories(tutti_public PUBLIC include)
target_link_libraries(tutti_public PRIVATE tutti_runtime tutti_online)
set_target_properties(tutti_public PROPERTIES
    LINK_LIBRARY_OVERRIDE_tutti_trace WHOLE_ARCHIVE LINK_LIBRARY_OVERRIDE_tutti_runtime WHOLE_ARCHIVE
    LINK_LIBRARY_OVERRIDE_tutti_online WHOLE_ARCHIVE)
target_link_options(tutti_public PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exported.map)

add_library(tutti_policy INTERFACE)
add_library(Tutti::policy ALIAS tutti_policy)
target_include_directories(tutti_policy INTERFACE include)
