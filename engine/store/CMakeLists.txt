tutti_engine_library(store USES device search SOURCES
    eligibility.cpp goal.cpp merge.cpp method.cpp priors.cpp records.cpp result_reader.cpp result_set.cpp
    result_writer.cpp reuse_key.cpp schema.cpp speed_up.cpp summary.cpp verification.cpp
    analysis/failures.cpp analysis/importance.cpp analysis/pareto.cpp analysis/portability.cpp analysis/ranking.cpp
    analysis/statistics.cpp analysis/tables.cpp analysis/view.cpp
    formats/csv_layout.cpp formats/csv_numbers.cpp formats/csv_reader.cpp formats/formats.cpp formats/writers.cpp
    formats/csv_table.cpp formats/database_reader.cpp formats/json_entries.cpp formats/json_readers.cpp formats/readers.cpp)
target_link_libraries(tutti_store PRIVATE ${SIMDJSON_LIBRARY})
