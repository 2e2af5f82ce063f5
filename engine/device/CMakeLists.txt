tutti_engine_library(device USES core hardware SOURCES
    backends.cpp clocks.cpp comparer.cpp compile_command.cpp conformance.cpp data_file.cpp device_info.cpp
    dependencies.cpp diagnostics.cpp division.cpp element_type.cpp include_folders.cpp kernel_spec.cpp
    launch_cost.cpp nvml.cpp pipes.cpp program.cpp right_answer.cpp source_files.cpp source_text.cpp tools.cpp
    counters/cupti_meter.cpp counters/energy_meter.cpp counters/meter.cpp counters/papi_meter.cpp
    openmp/openmp_backend.cpp openmp/openmp_compiler.cpp openmp/openmp_device.cpp openmp/processor.cpp
    opencl/opencl_api.cpp opencl/opencl_backend.cpp opencl/opencl_compiler.cpp opencl/opencl_device.cpp
    opencl/opencl_timer.cpp
    gpu/gpu_device.cpp gpu/gpu_driver.cpp gpu/launch_timer.cpp gpu/runtime_compiler.cpp
    cuda/cubin.cpp cuda/cuda_backend.cpp cuda/green_contexts.cpp cuda/nvcc_compiler.cpp
    hip/code_object.cpp hip/hip_backend.cpp)
target_include_directories(tutti_device SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
if(CUPTI_INCLUDE_DIR AND CUDA_INCLUDE_DIR)
    target_include_directories(tutti_device SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
endif()
target_link_libraries(tutti_device PRIVATE ${CMAKE_DL_LIBS})
foreach(file dialect compare selftest hip_on_nvidia pipe workgroups)
    tutti_embed(tutti_device ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${file}.inc ${file}.text)
endforeach()
