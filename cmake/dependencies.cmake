# The libraries that Tutti links. Vendor libraries (OpenCL, CUDA, HIP, PAPI) are loaded at run time instead,
# so only their headers are looked for.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)
find_path(CEREAL_INCLUDE_DIR cereal/cereal.hpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(PAPI_INCLUDE_DIR papi.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
find_library(SIMDJSON_LIBRARY simdjson REQUIRED)
find_library(XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)

# These are optional: without them, Tutti says that it lacks AMD's GPUs, a GPU's metrics, or MPI.
find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h PATHS /opt/rocm/include)
find_path(CUDA_INCLUDE_DIR cuda.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h
    PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include extras/CUPTI/include)
find_package(MPI COMPONENTS C)

# These change their libraries' names between distributions. So a portable build compiles fmt in, and keeps a copy of
# simdjson, which Debian has only as a shared library, beside its programs.
if(TUTTI_PORTABLE)
    file(GLOB simdjson_versions ${SIMDJSON_LIBRARY}.*)
    file(COPY ${simdjson_versions} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    set(CMAKE_BUILD_RPATH $ORIGIN $ORIGIN/../bin)
    set(CMAKE_INSTALL_RPATH ${CMAKE_BUILD_RPATH})
    set(FMT_LIBRARY fmt::fmt-header-only)
else()
    set(FMT_LIBRARY fmt::fmt)
endif()

if(TUTTI_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg Concurrent)
    find_package(QCustomPlotQt6 REQUIRED)
    find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)
endif()
if(TUTTI_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
    find_package(rapidcheck REQUIRED)
endif()
