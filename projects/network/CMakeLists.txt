# cmake -B build && cmake --build build && build/network_opencl
cmake_minimum_required(VERSION 3.22)
project(network C)

find_package(OpenCL)
if(OpenCL_FOUND)
    add_executable(network_opencl network.c)
    target_compile_definitions(network_opencl PRIVATE KERNELS="${PROJECT_SOURCE_DIR}/network.cl")
    target_link_libraries(network_opencl PRIVATE OpenCL::OpenCL)
endif()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    add_executable(network_cuda network.cu)
    set_target_properties(network_cuda PROPERTIES CUDA_ARCHITECTURES all-major)
endif()
