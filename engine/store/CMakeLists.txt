tutti_engine_library(store USES device space SOURCES
    method.cpp records.cpp result_csv.cpp result_reader.cpp result_writer.cpp schema.cpp summary.cpp)
