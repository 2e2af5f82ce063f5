-- A database in version 1 of the results format, from tuning tests/data/faults. It must open in every later Tutti.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1416983668;
PRAGMA user_version = 1;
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
);
INSERT INTO experiments VALUES(1,'7670bd23afda79063a0898951fc6a018','Faults','faulty','openmp:0','Intel(R) Xeon(R) Processor @ 2.60GHz','{"n":1024}','{"id":"openmp:0","backend":"openmp","type":"cpu","name":"Intel(R) Xeon(R) Processor @ 2.60GHz","compute_units":2,"memory_bytes":25273528320,"architecture":"x86_64-4783556b","driver":"OpenMP OMP_PROC_BIND=true","compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0; c++ (Debian 12.2.0-14+deb12u1) 12.2.0","hardware":"cpu","limits":{"compute_units":2,"warp_size":1,"vector_bytes":64,"max_threads_per_block":2,"max_threads_dim_x":2,"max_threads_dim_y":2,"max_threads_dim_z":2,"max_shared_mem_per_block":2147483647,"max_dynamic_shared_mem_per_block":2147483647,"max_regs_per_block":2147483647,"max_registers_per_thread":2147483647,"max_threads_per_multi_processor":2147483647,"max_blocks_per_multi_processor":2147483647,"max_shared_mem_per_multi_processor":2147483647,"max_regs_per_multi_processor":2147483647}}','{"language":"c","file":"faults.h","function":"faulty","source_hash":"54f9359b30841fa3c0c4b9ac07bb4eb3","options":[],"block":[],"grid":[],"arguments":[{"name":"n","type":"int32","access":"scalar","value":[[0,4,0,0],0,"n=1024"],"aggregate":false,"c_type":"","symbol":false,"length":0,"fill":[0.0,0.0,0,"",""],"expected":null,"tolerance":[0.0,0.0,false]},{"name":"in","type":"float32","access":"read","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":1024,"fill":[-1.0,1.0,1,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]},{"name":"out","type":"float32","access":"write","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":1024,"fill":[-1.0,1.0,2,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]},{"name":"total","type":"float32","access":"read_write","value":[[],0,""],"aggregate":false,"c_type":"","symbol":false,"length":1024,"fill":[-1.0,1.0,3,"",""],"expected":null,"tolerance":[1e-05,0.0001,false]}],"timing":{"samples":7,"untimed_launches":1,"warm_up_ns":100000000,"flush_cache":false},"reference":{"language":"c","file":"faults.h","function":"plain","source_hash":"54f9359b30841fa3c0c4b9ac07bb4eb3","options":[],"block":[],"grid":[],"launch":{"grid":[1,1,1],"block":[1,1,1],"dimensions":0,"shared_bytes":0}}}','["FAULT"]',NULL,0.0,16384.0,'exhaustive',3,0,3,1,'2026-12-25 14:31:39',1);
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
    log TEXT NOT NULL,
    UNIQUE (experiment, configuration)
);
INSERT INTO results VALUES(1,1,'{"FAULT":"SOUND"}','ok',1,129,125,231,28,NULL,NULL,NULL,NULL,'[]',4,NULL,NULL,241,0,0,'2026-12-25 14:31:40','{"function":"faulty","flags":["-DFAULT=SOUND"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[259,242,207,268,214,241,230,131,130,123,235,129,110,121,300,158,128,128,128,129,126,295,147,121,127,122,121,121]','');
INSERT INTO results VALUES(2,1,'{"FAULT":"HANG"}','timeout',0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'[]',2,NULL,NULL,NULL,1000000000,0,'2026-12-25 14:31:40','{"function":"faulty","flags":["-DFAULT=HANG"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[]','A launch did not finish within 1.000 s.');
INSERT INTO results VALUES(3,1,'{"FAULT":"WRONG"}','wrong_result',0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'[]',3,NULL,NULL,NULL,0,0,'2026-12-25 14:31:40','{"function":"faulty","flags":["-DFAULT=WRONG"],"launch":"","grid":[],"block":[],"shared_bytes":0}','[]','out[7] is 1.1022687, but the reference gives 1.0922687. Wrong: 1 of 1,024 elements (tolerance 1e-05 + 0.0001 × |reference|).');
CREATE INDEX results_by_revision ON results (experiment, revision);
CREATE VIEW current_experiments AS
    SELECT * FROM experiments WHERE sweep IN (
        SELECT max(sweep) FROM experiments AS used
        WHERE EXISTS (SELECT 1 FROM results WHERE experiment = used.id)
        GROUP BY kernel, device_id, device_name, size);
CREATE VIEW current_results AS
    SELECT * FROM results WHERE experiment IN (SELECT id FROM current_experiments);
COMMIT;
