// The queries that the window offers as starting points.
#include "trace/query/query.h"

namespace tutti::trace {

std::vector<QueryExample> queryExamples() {
    return {
        {"Longest slices", "SELECT id, name, ts, dur\n"
                           "FROM slice\n"
                           "ORDER BY dur DESC\n"
                           "LIMIT 100"},
        {"Time by name", "SELECT name, count(*) AS count, sum(dur) AS total_ns, sum(self_dur) AS self_ns\n"
                         "FROM slice\n"
                         "GROUP BY name\n"
                         "ORDER BY total_ns DESC"},
        {"Kernels by total time",
         "SELECT name, count(*) AS launches, sum(dur) AS total_ns, min(dur) AS min_ns, max(dur) AS max_ns\n"
         "FROM slice\n"
         "WHERE kind = 'kernel'\n"
         "GROUP BY name\n"
         "ORDER BY total_ns DESC"},
        {"Slices in the first millisecond", "SELECT id, name, ts, dur, depth\n"
                                            "FROM slice\n"
                                            "WHERE ts < trace_start() + 1000000 AND ts + dur > trace_start()\n"
                                            "ORDER BY ts"},
        {"Delay from launch to kernel",
         "SELECT kernel.id, kernel.name, launch.name AS launched_by, kernel.ts - launch.ts AS delay_ns\n"
         "FROM flow\n"
         "JOIN slice AS launch ON launch.id = flow.slice_out\n"
         "JOIN slice AS kernel ON kernel.id = flow.slice_in\n"
         "WHERE kernel.kind = 'kernel'\n"
         "ORDER BY delay_ns DESC\n"
         "LIMIT 100"},
        {"Longest gaps before kernels and copies",
         "SELECT id, name, ts - lag(ts_end) OVER (PARTITION BY track_id ORDER BY ts) AS gap_ns\n"
         "FROM slice\n"
         "WHERE kind IN ('kernel', 'copy')\n"
         "ORDER BY gap_ns DESC\n"
         "LIMIT 100"},
        {"Kernels by grid and block", "SELECT name, EXTRACT_ARG(arg_set_id, 'grid') AS grid,\n"
                                      "       EXTRACT_ARG(arg_set_id, 'block') AS block,\n"
                                      "       count(*) AS launches, avg(dur) AS mean_ns\n"
                                      "FROM slice\n"
                                      "WHERE kind = 'kernel'\n"
                                      "GROUP BY name, grid, block\n"
                                      "ORDER BY sum(dur) DESC"},
        {"Self time by thread", "SELECT process_name, thread_name, count(*) AS slices, sum(self_dur) AS self_ns\n"
                                "FROM thread_slice\n"
                                "GROUP BY utid\n"
                                "ORDER BY self_ns DESC"},
        {"Compute and communication by rank", "SELECT rank, sum(dur * (NOT is_collective)) AS compute_ns,\n"
                                              "       sum(dur * is_collective) AS communication_ns\n"
                                              "FROM slice\n"
                                              "WHERE kind = 'kernel'\n"
                                              "GROUP BY rank"},
        {"Range of each counter", "SELECT name, count(*) AS samples, min(value) AS least, max(value) AS most\n"
                                  "FROM counter\n"
                                  "JOIN counter_track ON counter_track.id = counter.track_id\n"
                                  "GROUP BY track_id"},
    };
}

} // namespace tutti::trace
