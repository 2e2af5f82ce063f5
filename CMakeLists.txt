cmake_minimum_required(VERSION 3.25)
project(Tutti VERSION 0.1.0 LANGUAGES C CXX)

option(TUTTI_GUI "Build the window and the reports (needs Qt 6)" ON)
option(TUTTI_TESTS "Build the tests (needs Qt Test)" ON)
option(TUTTI_PORTABLE "Link so that the programs also run on newer systems that lack Debian's libraries" OFF)
option(TUTTI_WERROR "Treat warnings as errors" OFF)
set(TUTTI_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize= takes them")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(engine)
add_subdirectory(app)
if(TUTTI_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
