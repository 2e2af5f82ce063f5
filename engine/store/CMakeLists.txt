tutti_engine_library(store USES device search)
target_link_libraries(tutti_store PRIVATE ${SIMDJSON_LIBRARY})
