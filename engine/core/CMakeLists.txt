tutti_engine_library(core SOURCES
    cache.cpp csv.cpp duration.cpp error.cpp file_start.cpp file_systems.cpp files.cpp foreign_formats.cpp fork_watch.cpp
    hash.cpp json.cpp packed_json.cpp parallel.cpp pattern.cpp process.cpp run_control.cpp shared_library.cpp sqlite.cpp
    stored_formats.cpp text.cpp value.cpp)
target_include_directories(tutti_core PUBLIC ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/engine/include)
target_compile_definitions(tutti_core PUBLIC TUTTI_VERSION="${PROJECT_VERSION}")
target_link_libraries(tutti_core
    PUBLIC ${FMT_LIBRARY} nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE SQLite::SQLite3 ZLIB::ZLIB ${PCRE2_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
target_precompile_headers(tutti_core PRIVATE
    <algorithm> <chrono> <condition_variable> <filesystem> <functional> <future> <map> <memory> <optional> <random> <span>
    <thread> <variant> <fmt/format.h> <nlohmann/json.hpp>)
