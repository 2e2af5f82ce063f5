# tutti_add_policy(TARGET SOURCE...): a policy as a Qt plugin or, without Qt or with TUTTI_PLUGIN_QT off, as a plain
# module. The first source ends with TUTTI_POLICY, or with IRIS's REGISTER_CUSTOM_POLICY.
function(tutti_add_policy target source)
    get_filename_component(source "${source}" ABSOLUTE)
    add_library(${target} MODULE "${source}" ${ARGN})
    target_link_libraries(${target} PRIVATE Tutti::policy)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")

    file(READ "${source}" text)
    if(NOT text MATCHES "R\"json\\((.*)\\)json\"" OR (DEFINED TUTTI_PLUGIN_QT AND NOT TUTTI_PLUGIN_QT))
        return()
    endif()
    set(metadata "${CMAKE_MATCH_1}")
    string(JSON ignored ERROR_VARIABLE problem TYPE "${metadata}")
    if(problem)
        message(FATAL_ERROR "${source}: the metadata of TUTTI_POLICY is not valid JSON: ${problem}")
    endif()
    find_package(Qt6 QUIET COMPONENTS Core)
    if(NOT Qt6_FOUND AND NOT TUTTI_PLUGIN_QT)
        return()
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_qt")
    file(CONFIGURE OUTPUT "${folder}/metadata.json" CONTENT "@metadata@\n" @ONLY)
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/qt_plugin.cpp.in" "${folder}/qt_plugin.cpp" COPYONLY)
    add_custom_command(OUTPUT "${folder}/qt_plugin.moc"
        COMMAND Qt6::moc "${folder}/qt_plugin.cpp" -o "${folder}/qt_plugin.moc"
        DEPENDS "${folder}/qt_plugin.cpp" "${folder}/metadata.json" VERBATIM)
    target_sources(${target} PRIVATE "${folder}/qt_plugin.cpp" "${folder}/qt_plugin.moc")
    set_source_files_properties("${folder}/qt_plugin.cpp" "${folder}/qt_plugin.moc" PROPERTIES SKIP_AUTOMOC ON)
    target_link_libraries(${target} PRIVATE Qt6::Core)
endfunction()
