# Helpers that declare Tutti's targets.

# tutti_find_sources(VARIABLE [EXCEPT file-or-folder...]): the C++ sources in the current folder and below it.
function(tutti_find_sources variable)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT")
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
    foreach(excepted IN LISTS arg_EXCEPT)
        list(FILTER found EXCLUDE REGEX "^${excepted}(/|$)")
    endforeach()
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

# tutti_engine_library(NAME [USES layer...] [EXCEPT ...]): the current folder of the engine, as the target tutti_NAME.
function(tutti_engine_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EXCEPT")
    tutti_find_sources(sources EXCEPT ${arg_EXCEPT})
    add_library(tutti_${name} STATIC ${sources})
    list(TRANSFORM arg_USES PREPEND tutti_)
    target_link_libraries(tutti_${name} PUBLIC ${arg_USES})
    if(NOT name STREQUAL "core")
        target_precompile_headers(tutti_${name} REUSE_FROM tutti_core)
    endif()
endfunction()

# tutti_embed(TARGET FILE NAME): makes FILE's text a string literal that TARGET reads with #include "NAME".
function(tutti_embed target file name)
    file(READ ${file} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(CONFIGURE OUTPUT embedded/${name} CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# tutti_embed_modules(TARGET NAME FILE...): likewise, as a list of each file's name and text.
function(tutti_embed_modules target list)
    set(entries "")
    foreach(module IN LISTS ARGN)
        cmake_path(GET module FILENAME name)
        tutti_embed(${target} ${module} ${name}.text)
        string(APPEND entries "{\"${name}\",\n#include \"${name}.text\"\n},\n")
    endforeach()
    file(CONFIGURE OUTPUT embedded/${list} CONTENT "@entries@" @ONLY)
endfunction()
