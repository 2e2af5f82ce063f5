tutti_engine_library(search USES space SOURCES
    exhaustive.cpp gaussian_process.cpp learned.cpp pro.cpp random_search.cpp search.cpp similarity.cpp strategies.cpp)
target_link_libraries(tutti_search PRIVATE Eigen3::Eigen)
