tutti_engine_library(store USES device search SOURCES
    column_names.cpp database_keeper.cpp eligibility.cpp goal.cpp merge.cpp merit_order.cpp method.cpp priors.cpp
    records.cpp result_reader.cpp result_set.cpp result_writer.cpp reuse_key.cpp schema.cpp speed_up.cpp summary.cpp
    verification.cpp
    analysis/failures.cpp analysis/importance.cpp analysis/pareto.cpp analysis/portability.cpp analysis/ranking.cpp
    analysis/statistics.cpp analysis/tables.cpp analysis/view.cpp
    formats/clblast_reader.cpp formats/csv_dialects.cpp formats/csv_layout.cpp formats/csv_numbers.cpp
    formats/csv_reader.cpp formats/csv_table.cpp formats/database_reader.cpp formats/formats.cpp formats/json_entries.cpp
    formats/json_import.cpp formats/kernel_tuner_reader.cpp formats/ktt_reader.cpp formats/nvbench_reader.cpp
    formats/readers.cpp formats/t4_reader.cpp formats/writers.cpp)
target_link_libraries(tutti_store PRIVATE ${SIMDJSON_LIBRARY})
