tutti_engine_library(search USES space SOURCES
    exhaustive.cpp gaussian_process.cpp learned.cpp pro.cpp random_search.cpp search.cpp similarity.cpp strategies.cpp)
target_link_libraries(tutti_search PRIVATE Eigen3::Eigen)
# At -O0, g++ 12 picks the wrong form of Eigen's SSE intrinsics after a precompiled header.
set_source_files_properties(gaussian_process.cpp learned.cpp similarity.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_UNITY_BUILD) # Its one unit ignores the files' own setting.
    set_target_properties(tutti_search PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
