# cmake -B build -DCMAKE_PREFIX_PATH=TUTTI_PREFIX && cmake --build build && build/heat
cmake_minimum_required(VERSION 3.22)
project(heat Fortran)

find_package(Tutti REQUIRED)

add_executable(heat heat.F90 ${TUTTI_FORTRAN_SOURCE})
target_compile_definitions(heat PRIVATE SOURCES="${PROJECT_SOURCE_DIR}")
target_compile_options(heat PRIVATE -O2 $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none>)
target_link_libraries(heat PRIVATE Tutti::tutti)
