-- A database in version 2 of the results format, from tuning projects/nbody. It must open in every later Tutti.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1416983668;
PRAGMA user_version = 2;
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
, goal TEXT, priors TEXT, path TEXT);
INSERT INTO experiments VALUES(1,'583d34f01de9f68a0f6490ad443f2a68','N-body','accelerate','opencl:0','pthread-skylake-avx512-AMD EPYC','{"n":128}','{"id":"opencl:0","backend":"opencl","type":"cpu","name":"pthread-skylake-avx512-AMD EPYC","compute_units":2,"memory_bytes":23126052864,"architecture":"OpenCL 3.0 PoCL HSTR: pthread-x86_64-pc-linux-gnu-skylake-avx512","driver":"Portable Computing Language 3.1+debian","compiler":"OpenCL C 1.2 PoCL","hardware":"cpu","limits":{"compute_units":2,"warp_size":1,"vector_bytes":64,"max_threads_per_block":4096,"max_threads_dim_x":4096,"max_threads_dim_y":4096,"max_threads_dim_z":4096,"max_shared_mem_per_block":1048576,"max_dynamic_shared_mem_per_block":1048576,"max_regs_per_block":2147483647,"max_registers_per_thread":2147483647,"max_threads_per_multi_processor":2147483647,"max_blocks_per_multi_processor":2147483647,"max_shared_mem_per_multi_processor":2147483647,"max_regs_per_multi_processor":2147483647}}','{"language":"opencl","file":"nbody.cl","function":"accelerate","source_hash":"d4dbe8fa238415b8c18073cb3ac781a7","options":[],"block":["BLOCK"],"global":["(n + BODIES - 1) // BODIES * SPLIT"],"arguments":[{"name":"n","type":"int32","access":"scalar","value":[[128,0,0,0],0,"n=128"],"aggregate":false,"c_type":"","symbol":false,"length":0,"fill":[0.0,0.0,0,"",""],"expected":null,"tolerance":[0.0,0.0,false]},{"name":"bodies","type":"float32","access":"read","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":512,"fill":[0.0,1.0,1,"",""],"expected":null,"tolerance":[0.0001,0.0001,false]},{"name":"pulls","type":"float32","access":"write","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":384,"fill":[-1.0,1.0,2,"",""],"expected":null,"tolerance":[0.0001,0.0001,false]}],"timing":{"samples":2,"untimed_launches":1,"warm_up_ns":100000000,"flush_cache":false},"reference":{"language":"opencl","file":"nbody.cl","function":"reference","source_hash":"d4dbe8fa238415b8c18073cb3ac781a7","options":[],"block":["64"],"global":["n"],"launch":{"grid":[2,1,1],"block":[64,1,1],"dimensions":1,"shared_bytes":0}}}','["BLOCK","BODIES","SPLIT","UNROLL","SUM","QUICK_ROOT"]',NULL,327680.0,0.0,'pro',5,0,6,1,'2026-12-26 20:30:52',1,'{"objectives":["time_ms","error"],"limits":["error < 0.001"]}',NULL,'{"rows":[0,1,2,3,4],"moves":[{"kind":0,"spent":0,"from":[],"to":[0,1,2,3]},{"kind":3,"spent":4,"from":[0,1,2,3],"to":[1,1,4,4]}]}');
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
    log TEXT NOT NULL, metrics TEXT NOT NULL DEFAULT '{}', tuning_ns INTEGER NOT NULL DEFAULT 0,
    UNIQUE (experiment, configuration)
);
INSERT INTO results VALUES(1,1,'{"BLOCK":64,"BODIES":1,"QUICK_ROOT":true,"SPLIT":1,"SUM":"plain","UNROLL":1}','ok',1,81631,77170,90217,8,NULL,NULL,1024,NULL,'[]',7,NULL,NULL,74791,0,0,'2026-12-26 20:30:56','{"function":"accelerate","flags":["-DBLOCK=64","-DBODIES=1","-DSPLIT=1","-DUNROLL=1","-DSUM=plain","-DQUICK_ROOT=1"],"launch":"grid 2, block 64","grid":[2],"block":[64],"shared_bytes":0}','[79549,70034,93349,89173,95172,68833,82963,80299]','','{"error":7.152557373046875e-07}',427631794);
INSERT INTO results VALUES(2,1,'{"BLOCK":64,"BODIES":1,"QUICK_ROOT":false,"SPLIT":1,"SUM":"plain","UNROLL":1}','ok',1,76579,70137,83071,8,NULL,NULL,1024,NULL,'[]',6,NULL,NULL,70570,0,0,'2026-12-26 20:30:56','{"function":"accelerate","flags":["-DBLOCK=64","-DBODIES=1","-DSPLIT=1","-DUNROLL=1","-DSUM=plain","-DQUICK_ROOT=0"],"launch":"grid 2, block 64","grid":[2],"block":[64],"shared_bytes":0}','[70395,70745,84176,90115,69363,69234,82703,82413]','','{"error":7.152557373046875e-07}',157351523);
INSERT INTO results VALUES(3,1,'{"BLOCK":64,"BODIES":1,"QUICK_ROOT":false,"SPLIT":16,"SUM":"plain","UNROLL":1}','ok',0,88597,88099,89095,2,NULL,NULL,1792,NULL,'[]',3,NULL,NULL,88597,0,0,'2026-12-26 20:30:55','{"function":"accelerate","flags":["-DBLOCK=64","-DBODIES=1","-DSPLIT=16","-DUNROLL=1","-DSUM=plain","-DQUICK_ROOT=0"],"launch":"grid 32, block 64","grid":[32],"block":[64],"shared_bytes":0}','[89594,87601]','','{"error":4.76837158203125e-07}',2003108253);
INSERT INTO results VALUES(4,1,'{"BLOCK":64,"BODIES":1,"QUICK_ROOT":true,"SPLIT":16,"SUM":"plain","UNROLL":1}','ok',1,107430,101220,114897,8,NULL,NULL,1792,NULL,'[]',9,NULL,NULL,86138,0,0,'2026-12-26 20:30:56','{"function":"accelerate","flags":["-DBLOCK=64","-DBODIES=1","-DSPLIT=16","-DUNROLL=1","-DSUM=plain","-DQUICK_ROOT=1"],"launch":"grid 32, block 64","grid":[32],"block":[64],"shared_bytes":0}','[88692,83585,120109,119208,113460,107941,106919,105397]','','{"error":4.76837158203125e-07}',1922177969);
INSERT INTO results VALUES(5,1,'{"BLOCK":64,"BODIES":1,"QUICK_ROOT":false,"SPLIT":4,"SUM":"plain","UNROLL":1}','ok',1,85227,78837,89979,8,NULL,NULL,1792,NULL,'[]',8,NULL,NULL,84295,0,0,'2026-12-26 20:30:56','{"function":"accelerate","flags":["-DBLOCK=64","-DBODIES=1","-DSPLIT=4","-DUNROLL=1","-DSUM=plain","-DQUICK_ROOT=0"],"launch":"grid 8, block 64","grid":[8],"block":[64],"shared_bytes":0}','[86479,82112,98788,97145,69013,66840,87591,83976]','','{"error":3.5762786865234375e-07}',484717064);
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
    FROM measurements WHERE status = 'ok' GROUP BY experiment;
COMMIT;
