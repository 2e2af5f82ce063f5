# cmake -B build -DCMAKE_PREFIX_PATH=TUTTI_PREFIX && cmake --build build && build/transpose
cmake_minimum_required(VERSION 3.22)
project(transpose CXX)

find_package(Tutti REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(transpose main.cpp)
target_compile_definitions(transpose PRIVATE SOURCES="${PROJECT_SOURCE_DIR}")
target_compile_options(transpose PRIVATE -O2 -Wall -Wextra)
target_link_libraries(transpose PRIVATE Tutti::tutti CUDA::cuda_driver)
