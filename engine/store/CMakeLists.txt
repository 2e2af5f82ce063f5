tutti_engine_library(store USES device space SOURCES
    method.cpp records.cpp result_csv.cpp result_reader.cpp result_writer.cpp schema.cpp sqlite.cpp summary.cpp)
target_link_libraries(tutti_store PRIVATE SQLite::SQLite3)
