set(TUTTI_PLUGIN_QT ${TUTTI_GUI})
include(${PROJECT_SOURCE_DIR}/cmake/package/TuttiPlugin.cmake)

add_custom_target(plugins)
foreach(name by_size genetic locality threshold work_left)
    tutti_add_policy(${name} ${name}/${name}.cpp)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins UNITY_BUILD OFF)
    add_dependencies(plugins ${name})
    install(TARGETS ${name} LIBRARY DESTINATION lib/tutti/plugins)
endforeach()

# The template is built too, which keeps it working.
tutti_add_policy(my_policy template/my_policy.cpp)
set_target_properties(my_policy PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins UNITY_BUILD OFF)
add_dependencies(plugins my_policy)
