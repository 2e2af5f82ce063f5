# The probe is loaded into users' programs. So it links no layer, brings its own C++ library, and shows only its doors.
tutti_find_sources(sources)
set(borrowed core/error.cpp core/hash.cpp core/shared_library.cpp device/cuda/cubin.cpp device/elf_file.cpp
    device/symbol_names.cpp)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/engine/)
add_library(tutti_probe MODULE ${sources} ${borrowed})
target_include_directories(tutti_probe PRIVATE ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/engine/include)
target_include_directories(tutti_probe SYSTEM PRIVATE ${CEREAL_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
target_link_libraries(tutti_probe PRIVATE
    fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(tutti_probe PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exported.map LINKER:-z,nodelete)
if(NOT TUTTI_SANITIZE)
    target_link_options(tutti_probe PRIVATE -static-libstdc++ LINKER:-z,defs)
endif()
set_target_properties(tutti_probe PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tutti LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exported.map
    UNITY_BUILD_BATCH_SIZE 8 SKIP_BUILD_RPATH ON INSTALL_RPATH "")
# Tutti declares the drivers' enums as int, so the drivers do not give UBSan their functions' types.
target_compile_options(tutti_probe PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
install(TARGETS tutti_probe LIBRARY DESTINATION lib/tutti)
