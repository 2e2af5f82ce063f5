-- A database in version 4 of the results format. It must open in every later Tutti.
PRAGMA application_id = 1416983668;
PRAGMA user_version = 4;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE experiments (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    kernel TEXT NOT NULL,
    device_id TEXT NOT NULL,
    device_name TEXT NOT NULL,
    size TEXT NOT NULL,
    device TEXT NOT NULL,
    conditions TEXT NOT NULL,
    parameters TEXT NOT NULL,
    default_configuration TEXT,
    flops REAL NOT NULL,
    bytes REAL NOT NULL,
    strategy TEXT NOT NULL,
    budget INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    space_size NUMERIC NOT NULL,
    space_size_exact INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    sweep INTEGER NOT NULL
, goal TEXT, priors TEXT, path TEXT, settings TEXT NOT NULL DEFAULT '[]', check_report TEXT, baseline TEXT);
INSERT INTO experiments VALUES(1,'cab27ee634047cfb91d67d3446072c9b','With a baseline','work','openmp:0','AMD EPYC','{"n":16}','{"id":"openmp:0","backend":"openmp","type":"cpu","name":"AMD EPYC","compute_units":2,"memory_bytes":25273536512,"architecture":"x86_64-17644d8c","driver":"OpenMP OMP_PROC_BIND=true","compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0; c++ (Debian 12.2.0-14+deb12u1) 12.2.0","hardware":"cpu","limits":{"compute_units":2,"warp_size":1,"vector_bytes":32,"max_threads_per_block":2,"max_threads_dim_x":2,"max_threads_dim_y":2,"max_threads_dim_z":2,"max_shared_mem_per_block":2147483647,"max_dynamic_shared_mem_per_block":2147483647,"max_regs_per_block":2147483647,"max_registers_per_thread":2147483647,"max_threads_per_multi_processor":2147483647,"max_blocks_per_multi_processor":2147483647,"max_shared_mem_per_multi_processor":2147483647,"max_regs_per_multi_processor":2147483647}}','{"language":"c","file":"work.c","function":"work","source_hash":"da607e4156eef149c2ecc71b18f11f89","options":[],"block":[],"grid":[],"arguments":[{"name":"n","type":"int32","access":"scalar","value":[[16,0,0,0],0,"n=16"],"aggregate":false,"c_type":"","symbol":false,"length":0,"fill":[0.0,0.0,0,"",""],"expected":null,"tolerance":[0.0,0.0,false]},{"name":"in","type":"float32","access":"read","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":16,"fill":[-1.0,1.0,1,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]},{"name":"out","type":"float32","access":"write","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":16,"fill":[-1.0,1.0,2,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]}],"timing":{"samples":2,"untimed_launches":1,"warm_up_ns":100000000,"flush_cache":false},"reference":{"language":"c","file":"rival.c","function":"work","source_hash":"5a717bf3d8c107544ed45f501dc2bd35","options":[],"block":[],"grid":[],"launch":{"grid":[1,1,1],"block":[1,1,1],"dimensions":0,"shared_bytes":0}},"checks":{"against":"reference","scaled":["out"]}}','["PAUSE"]','{"PAUSE":3}',16.0,0.0,'auto',200,0,2,1,'2026-12-31 17:06:25',1,'{"objectives":["time_ms"],"limits":[]}','{"seed 0, lowest time_ms":[]}','{"rows":[0,1],"moves":[]}','[]','{"flaw":"","second_inputs":true,"tolerances":{"out":"3.83e-05 + 0.0001 × |reference|"},"sketches":{"out":{"sums":[0.2662462890148163,-0.9831270575523376,1.8840110301971436,0.22256313264369965,-0.22294119000434875,1.0515775680541992,-1.5093947649002075,-0.09226872026920319,-0.8579652905464172,1.175986409187317,0.3834313154220581,0.4216814637184143,-0.18024836480617523,0.12031599134206772,0.256138414144516,-1.331860065460205],"squared_slacks":[4.220809897068359e-09,1.8674817867464283e-08,5.141294790707108e-08,3.6722927108652237e-09,3.676876153370979e-09,2.0592504956557747e-08,3.5827905703481523e-08,2.262905239566673e-09,1.54106553331005e-08,2.4317836398258812e-08,5.8807829458515934e-09,6.482065871352952e-09,3.177347819022035e-09,2.5376134907211033e-09,4.090494389778608e-09,2.942224521328982e-08],"gaps":0}},"unchecked":[],"default_changed":false}','{"name":"Rival","identity":"fd7aa9448c8ae7ca2dd036c3bd8c504d","time_ns":1081018,"rounds_ns":[1071194,1083818,1093341],"failure":"","note":""}');
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiments,
    configuration TEXT NOT NULL,
    status TEXT NOT NULL,
    finalist INTEGER NOT NULL,
    time_ns INTEGER,
    lower_quartile_ns INTEGER,
    upper_quartile_ns INTEGER,
    sample_count INTEGER NOT NULL,
    registers INTEGER,
    spill_bytes INTEGER,
    shared_bytes INTEGER,
    occupancy REAL,
    throttled_samples TEXT NOT NULL,
    revision INTEGER NOT NULL,
    clock_mhz INTEGER,
    memory_clock_mhz INTEGER,
    first_time_ns INTEGER,
    run_limit_ns INTEGER NOT NULL,
    compile_limit_ns INTEGER NOT NULL,
    measured_at TEXT NOT NULL,
    variant TEXT NOT NULL,
    samples_ns TEXT NOT NULL,
    log TEXT NOT NULL, metrics TEXT NOT NULL DEFAULT '{}', tuning_ns INTEGER NOT NULL DEFAULT 0, rounds_ns TEXT NOT NULL DEFAULT '[]', disturbed INTEGER NOT NULL DEFAULT 0, graph_checked INTEGER NOT NULL DEFAULT 0, passed_over TEXT NOT NULL DEFAULT '', other_cache_ns INTEGER, headers TEXT NOT NULL DEFAULT '{}',
    UNIQUE (experiment, configuration)
);
INSERT INTO results VALUES(1,1,'{"PAUSE":3}','ok',1,3095782,3087496,3098011,6,NULL,NULL,NULL,NULL,'[]',4,NULL,NULL,3087015,0,0,'2026-12-31 17:06:27','{"function":"work","flags":["-DPAUSE=3"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[3085237,3081941,3097290,3120023,3094275,3098252]','','{}',1072888898,'[3083589,3108656,3096263]',0,0,'',3078500,'{}');
INSERT INTO results VALUES(2,1,'{"PAUSE":2}','ok',1,2081063,2078544,2101226,6,NULL,NULL,NULL,NULL,'[]',3,NULL,NULL,2078058,0,0,'2026-12-31 17:06:27','{"function":"work","flags":["-DPAUSE=2"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[2068320,2078769,2136198,2107183,2083358,2078469]','','{}',981671989,'[2073544,2121690,2080913]',0,0,'',2081469,'{}');
CREATE INDEX results_by_revision ON results (experiment, revision);
CREATE VIEW current_experiments AS
    SELECT * FROM experiments WHERE sweep IN (
        SELECT max(sweep) FROM experiments AS used
        WHERE EXISTS (SELECT 1 FROM results WHERE experiment = used.id)
        GROUP BY kernel, device_id, device_name, size);
CREATE VIEW current_results AS
    SELECT * FROM results WHERE experiment IN (SELECT id FROM current_experiments);
CREATE VIEW measurements AS
    SELECT results.id, experiment, kernel, device_id, device_name, size, configuration, status,
        time_ns / 1e6 AS time_ms, nullif(flops, 0) / time_ns AS gflop_per_s, nullif(bytes, 0) / time_ns AS gb_per_s,
        registers, spill_bytes, shared_bytes, occupancy, metrics
    FROM results JOIN current_experiments ON current_experiments.id = experiment;
CREATE VIEW parameter_values AS
    SELECT current_results.id AS result, experiment, key AS parameter, value, status, time_ns / 1e6 AS time_ms
    FROM current_results, json_each(configuration);
CREATE VIEW metric_values AS
    SELECT current_results.id AS result, experiment, key AS metric, value FROM current_results, json_each(metrics);
CREATE VIEW parameter_effects AS
    SELECT experiment, parameter, value, count(*) AS results, sum(status != 'ok') AS failed,
        min(time_ms) AS best_ms, avg(time_ms) AS mean_ms
    FROM parameter_values GROUP BY experiment, parameter, value;
CREATE VIEW fastest AS
    SELECT experiment, kernel, device_id, device_name, size, configuration, min(time_ms) AS time_ms
    FROM measurements WHERE status = 'ok' AND id NOT IN (SELECT id FROM results WHERE passed_over != '')
    GROUP BY experiment;
COMMIT;
