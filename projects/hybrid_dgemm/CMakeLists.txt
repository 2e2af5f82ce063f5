# cmake -B build -DCMAKE_PREFIX_PATH=TUTTI_PREFIX && cmake --build build && build/hybrid_dgemm
cmake_minimum_required(VERSION 3.22)
project(hybrid_dgemm CXX)

find_package(Tutti REQUIRED)
find_package(OpenMP REQUIRED)
find_library(OPENCL_LIBRARY NAMES OpenCL libOpenCL.so.1 REQUIRED)

add_executable(hybrid_dgemm main.cpp accelerator.cpp host.cpp)
target_compile_definitions(hybrid_dgemm PRIVATE CL_TARGET_OPENCL_VERSION=120 SOURCES="${PROJECT_SOURCE_DIR}")
target_compile_options(hybrid_dgemm PRIVATE -O3 -march=native -ffp-contract=fast -Wall -Wextra)
target_link_libraries(hybrid_dgemm PRIVATE Tutti::tutti OpenMP::OpenMP_CXX ${OPENCL_LIBRARY})
