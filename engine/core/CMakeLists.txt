tutti_engine_library(core)
target_include_directories(tutti_core PUBLIC ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/engine/include)
target_include_directories(tutti_core SYSTEM PUBLIC ${CEREAL_INCLUDE_DIR})
target_compile_definitions(tutti_core PUBLIC TUTTI_VERSION="${PROJECT_VERSION}")
target_link_libraries(tutti_core
    PUBLIC ${FMT_LIBRARY} nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE SQLite::SQLite3 ZLIB::ZLIB ${PCRE2_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
target_precompile_headers(tutti_core PRIVATE
    <algorithm> <chrono> <condition_variable> <filesystem> <functional> <future> <map> <memory> <optional> <random> <span>
    <thread> <variant> <fmt/format.h> <nlohmann/json.hpp>)
