-- What release 0.1.0 stored after an exhaustive sweep of project/.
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
INSERT INTO experiments VALUES(1,'8c5619117d7436b669b8fe3f5c926ae8','Stored by 0.1.0','work','openmp:0','AMD EPYC','{"n":4096}','{"id":"openmp:0","backend":"openmp","type":"cpu","name":"AMD EPYC","compute_units":2,"memory_bytes":25273532416,"architecture":"x86_64-17644d8c","driver":"OpenMP OMP_PROC_BIND=true","compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0; c++ (Debian 12.2.0-14+deb12u1) 12.2.0","hardware":"cpu","limits":{"compute_units":2,"warp_size":1,"vector_bytes":32,"max_threads_per_block":2,"max_threads_dim_x":2,"max_threads_dim_y":2,"max_threads_dim_z":2,"max_shared_mem_per_block":2147483647,"max_dynamic_shared_mem_per_block":2147483647,"max_regs_per_block":2147483647,"max_registers_per_thread":2147483647,"max_threads_per_multi_processor":2147483647,"max_blocks_per_multi_processor":2147483647,"max_shared_mem_per_multi_processor":2147483647,"max_regs_per_multi_processor":2147483647}}','{"language":"c","file":"work.c","function":"work","source_hash":"6cdb1e0abc3654f3d3b2dd128f7a0556","options":["-O1"],"block":[],"grid":[],"arguments":[{"name":"n","type":"int32","access":"scalar","value":[[0,16,0,0],0,"n=4096"],"aggregate":false,"c_type":"","symbol":false,"length":0,"fill":[0.0,0.0,0,"",""],"expected":null,"tolerance":[0.0,0.0,false]},{"name":"bias","type":"uint8","access":"scalar","value":[[0,0,0,63],0,"bias={0.5}"],"aggregate":true,"c_type":"struct Bias","symbol":false,"length":0,"fill":[0.0,0.0,0,"",""],"expected":null,"tolerance":[0.0,0.0,false]},{"name":"weights","type":"float32","access":"read","value":[[],0,""],"aggregate":false,"c_type":"","symbol":true,"length":4,"fill":[0.0,0.0,0,"","7ebe3b3fd2d103e8bb3cd6fe7e5a2f9c"],"expected":null,"tolerance":[1e-05,0.0001,false]},{"name":"in","type":"float32","access":"read","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":4096,"fill":[1.0,2.0,9,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]},{"name":"out","type":"float32","access":"write","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":4096,"fill":[-1.0,1.0,4,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]},{"name":"step","type":"int32","access":"write","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":1,"fill":[0.0,100.0,5,"",""],"expected":null,"tolerance":[0.0,0.0,false],"recorded":true}],"timing":{"samples":3,"untimed_launches":1,"warm_up_ns":100000000,"flush_cache":false},"reference":{"language":"c","file":"work.c","function":"work","source_hash":"6cdb1e0abc3654f3d3b2dd128f7a0556","options":["-O1"],"block":[],"grid":[],"launch":{"grid":[1,1,1],"block":[1,1,1],"dimensions":0,"shared_bytes":0},"configuration":{"STEP":1,"ROUNDS":40}}}','["STEP","ROUNDS"]','{"ROUNDS":40,"STEP":1}',4096.0,32768.0,'exhaustive',6,0,6,1,'2026-12-29 23:27:24',1,'{"objectives":["time_ms"],"limits":[]}',NULL,'{"rows":[0,1,2,3,4,5],"moves":[]}');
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
INSERT INTO results VALUES(1,1,'{"ROUNDS":40,"STEP":1}','ok',1,300549,296977,322220,12,NULL,NULL,NULL,NULL,'[]',8,NULL,NULL,298840,0,0,'2026-12-29 23:27:24','{"function":"work","flags":["-DSTEP=1","-DROUNDS=40","-O1"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[321684,295835,298840,301065,323828,288892,297358,326172,282680,324178,302948,300033]','','{"error":0.0,"step":1.0}',179241972);
INSERT INTO results VALUES(2,1,'{"ROUNDS":10,"STEP":1}','ok',0,84529,82520,99637,3,NULL,NULL,NULL,NULL,'[]',2,NULL,NULL,84529,0,0,'2026-12-29 23:27:24','{"function":"work","flags":["-DSTEP=1","-DROUNDS=10","-O1"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[80511,84529,114745]','','{"error":0.0,"step":1.0}',77628871);
INSERT INTO results VALUES(3,1,'{"ROUNDS":80,"STEP":1}','ok',0,683542,646227,712691,3,NULL,NULL,NULL,NULL,'[]',3,NULL,NULL,683542,0,0,'2026-12-29 23:27:24','{"function":"work","flags":["-DSTEP=1","-DROUNDS=80","-O1"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[741841,683542,608913]','','{"error":0.0,"step":1.0}',184832409);
INSERT INTO results VALUES(4,1,'{"ROUNDS":40,"STEP":64}','ok',0,11171,9994,11536,3,NULL,NULL,NULL,NULL,'[]',4,NULL,NULL,11171,0,0,'2026-12-29 23:27:24','{"function":"work","flags":["-DSTEP=64","-DROUNDS=40","-O1"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[11902,8817,11171]','','{"error":9.998910854847054e-07,"step":64.0}',196271367);
INSERT INTO results VALUES(5,1,'{"ROUNDS":10,"STEP":64}','ok',1,4884,4511,5239,12,NULL,NULL,NULL,NULL,'[]',7,NULL,NULL,4739,0,0,'2026-12-29 23:27:24','{"function":"work","flags":["-DSTEP=64","-DROUNDS=10","-O1"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[6632,4739,4248,5501,5099,3937,5300,5219,4599,5000,4769,4168]','','{"error":9.998910854847054e-07,"step":64.0}',78786243);
INSERT INTO results VALUES(6,1,'{"ROUNDS":80,"STEP":64}','ok',0,17162,16571,17252,3,NULL,NULL,NULL,NULL,'[]',6,NULL,NULL,17162,0,0,'2026-12-29 23:27:24','{"function":"work","flags":["-DSTEP=64","-DROUNDS=80","-O1"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[17162,17343,15981]','','{"error":9.998910854847054e-07,"step":64.0}',86810935);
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
