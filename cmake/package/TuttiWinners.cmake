# tutti_add_winners(TARGET PROJECT folder [HEADER name] [STORED database] [KERNEL name] [DEVICE id]
#                   [TUNE_OPTIONS option...])
#
# Gives TARGET a header of the project's winners, which is tuned.h unless HEADER names it. With STORED, the winners are
# those of that database, and none of the project's code runs. Otherwise, or with -DTUTTI_RETUNE=ON, the build tunes the
# kernel into a database of its own, and again whenever one of the project's files changes.
function(tutti_add_winners target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROJECT;HEADER;STORED;KERNEL;DEVICE" "TUNE_OPTIONS")
    if(NOT arg_PROJECT OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "tutti_add_winners needs a PROJECT, and takes HEADER, STORED, KERNEL, DEVICE and TUNE_OPTIONS")
    endif()
    if(NOT arg_HEADER)
        set(arg_HEADER tuned.h)
    endif()
    find_program(TUTTI_PROGRAM tutti HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin" REQUIRED)

    get_filename_component(project "${arg_PROJECT}" ABSOLUTE)
    set(folder "${project}")
    if(NOT IS_DIRECTORY "${folder}")
        get_filename_component(folder "${project}" DIRECTORY)
    endif()
    file(GLOB_RECURSE found LIST_DIRECTORIES false "${folder}/*")
    set(files "")
    foreach(file IN LISTS found)
        string(FIND "${file}" "${CMAKE_BINARY_DIR}/" in_build)
        if(NOT in_build EQUAL 0 AND NOT file MATCHES "\\.sqlite(-[a-z]+)?$|/\\.git/")
            list(APPEND files "${file}")
        endif()
    endforeach()

    set(choice "")
    if(arg_KERNEL)
        list(APPEND choice --kernel "${arg_KERNEL}")
    endif()
    if(arg_DEVICE)
        list(APPEND choice --device "${arg_DEVICE}")
    endif()

    set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_winners")
    file(MAKE_DIRECTORY "${output}")
    set(export "${TUTTI_PROGRAM}" export "${project}" ${choice} --format header -o "${output}/${arg_HEADER}")
    if(arg_STORED AND NOT TUTTI_RETUNE)
        get_filename_component(database "${arg_STORED}" ABSOLUTE)
        add_custom_command(OUTPUT "${output}/${arg_HEADER}"
            COMMAND ${export} --db "${database}" --no-run
            DEPENDS ${files} "${database}" COMMENT "Exporting the stored winners for ${target}" VERBATIM)
    else()
        # The console pool keeps Ninja from running two sweeps at once.
        add_custom_command(OUTPUT "${output}/${arg_HEADER}"
            COMMAND "${TUTTI_PROGRAM}" tune "${project}" ${choice} --db "${output}/results.sqlite" ${arg_TUNE_OPTIONS}
            COMMAND ${export} --db "${output}/results.sqlite"
            DEPENDS ${files} COMMENT "Tuning for ${target}" VERBATIM USES_TERMINAL)
    endif()
    target_sources(${target} PRIVATE "${output}/${arg_HEADER}")
    target_include_directories(${target} PRIVATE "${output}")
endfunction()
