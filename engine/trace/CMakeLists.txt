tutti_engine_library(trace USES core SOURCES
    counter.cpp crop.cpp details.cpp kinds.cpp lane.cpp search.cpp time.cpp trace.cpp
    analysis/analysis.cpp analysis/analysis_json.cpp analysis/critical_path.cpp analysis/findings.cpp analysis/ranges.cpp
    analysis/host_threads.cpp analysis/statistics.cpp analysis/tables.cpp analysis/topology.cpp analysis/utilisation.cpp
    building/builder.cpp building/layout.cpp building/state_log.cpp
    formats/chrome_events.cpp formats/chrome_pairs.cpp formats/chrome_reader.cpp formats/chrome_writer.cpp
    formats/chrome_xprof.cpp formats/events_at_zero.cpp
    formats/formats.cpp formats/json_extent.cpp formats/nsight_reader.cpp formats/paje_lines.cpp
    formats/paje_reader.cpp formats/paje_syntax.cpp formats/paje_writer.cpp formats/streams.cpp
    profiling/action.cpp profiling/printer.cpp profiling/profiler.cpp profiling/recorder.cpp profiling/recording.cpp)
# Linked by its file, since its CMake target adds flags that would keep this library from the precompiled header.
target_link_libraries(tutti_trace PRIVATE ${SIMDJSON_LIBRARY} ZLIB::ZLIB)
