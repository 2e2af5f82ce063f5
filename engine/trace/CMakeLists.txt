tutti_engine_library(trace USES core EXCEPT profiling/c_interface.cpp)
target_include_directories(tutti_trace SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
# Linked by its file, since its CMake target adds flags that would keep this library from the precompiled header.
target_link_libraries(tutti_trace PRIVATE ${SIMDJSON_LIBRARY} SQLite::SQLite3 ZLIB::ZLIB)
