file(GLOB learned CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} learned/*.cpp)
tutti_engine_library(search USES plugin space EXCEPT ${learned})

add_library(tutti_learned OBJECT ${learned})
# No precompiled header: at -O0, g++ 12 picks the wrong form of Eigen's SSE intrinsics after one.
target_link_libraries(tutti_learned PRIVATE tutti_space Eigen3::Eigen)
set_target_properties(tutti_learned PROPERTIES UNITY_BUILD_BATCH_SIZE 0) # Its files share most of their templates.
target_sources(tutti_search PRIVATE $<TARGET_OBJECTS:tutti_learned>)
