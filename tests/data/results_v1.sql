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
    space_size INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    sweep INTEGER NOT NULL
);
INSERT INTO experiments VALUES(1,'077c7b6e770b4d33b1e7c65179e2213f','Faults','faulty','openmp:0','AMD EPYC','{"n":1024}','{"id":"openmp:0","backend":"openmp","type":"cpu","name":"AMD EPYC","compute_units":2,"memory_bytes":25273532416,"architecture":"x86_64-3176d145","driver":"OpenMP OMP_PROC_BIND=true","compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0; c++ (Debian 12.2.0-14+deb12u1) 12.2.0","hardware":"cpu","limits":{"compute_units":2,"warp_size":1,"vector_bytes":64,"max_threads_per_block":2,"max_threads_dim_x":2,"max_threads_dim_y":2,"max_threads_dim_z":2,"max_shared_mem_per_block":2147483647,"max_regs_per_block":2147483647,"max_registers_per_thread":2147483647,"max_threads_per_multi_processor":2147483647,"max_blocks_per_multi_processor":2147483647,"max_shared_mem_per_multi_processor":2147483647,"max_regs_per_multi_processor":2147483647}}','{"language":"c","file":"faults.h","function":"faulty","source_hash":"54f9359b30841fa3c0c4b9ac07bb4eb3","options":[],"block":[],"grid":[],"arguments":[{"name":"n","type":"int32","access":"scalar","value":1024,"length":0,"fill":[0.0,0.0,0],"tolerance":[0.0,0.0]},{"name":"in","type":"float32","access":"read","value":false,"length":1024,"fill":[-1.0,1.0,1],"tolerance":[1e-05,0.0001]},{"name":"out","type":"float32","access":"write","value":false,"length":1024,"fill":[-1.0,1.0,2],"tolerance":[1e-05,0.0001]},{"name":"total","type":"float32","access":"read_write","value":false,"length":1024,"fill":[-1.0,1.0,3],"tolerance":[1e-05,0.0001]}],"timing":{"samples":7,"untimed_launches":1,"warm_up_ns":100000000},"reference":{"language":"c","file":"faults.h","function":"plain","source_hash":"54f9359b30841fa3c0c4b9ac07bb4eb3","options":[],"launch":{"grid":[1,1,1],"block":[1,1,1],"dimensions":1}}}','["FAULT"]',NULL,0.0,16384.0,'auto',200,0,3,'2026-12-25 09:45:39',1);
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
    revision INTEGER NOT NULL,
    first_time_ns INTEGER,
    run_limit_ns INTEGER NOT NULL,
    compile_limit_ns INTEGER NOT NULL,
    measured_at TEXT NOT NULL,
    launch TEXT NOT NULL,
    samples_ns TEXT NOT NULL,
    log TEXT NOT NULL,
    UNIQUE (experiment, configuration)
);
INSERT INTO results VALUES(1,1,'{"FAULT":"SOUND"}','ok',1,75,70,112,28,4,110,0,0,'2026-12-25 09:45:41','','[120,150,110,90,91,130,110,70,70,61,60,60,70,70,160,151,120,80,70,80,80,250,70,70,71,70,70,60]','');
INSERT INTO results VALUES(2,1,'{"FAULT":"HANG"}','timeout',0,NULL,NULL,NULL,0,2,NULL,1000000000,0,'2026-12-25 09:45:41','','[]','A launch did not finish within 1.000 s.');
INSERT INTO results VALUES(3,1,'{"FAULT":"WRONG"}','wrong_result',0,NULL,NULL,NULL,0,3,NULL,0,0,'2026-12-25 09:45:41','','[]','out[7] is 1.1022687, but the reference gives 1.0922687. Wrong: 1 of 1,024 elements (tolerance 1e-05 + 0.0001 × |reference|).');
CREATE INDEX results_by_revision ON results (experiment, revision);
CREATE VIEW current_experiments AS
    SELECT * FROM experiments WHERE sweep IN (
        SELECT max(sweep) FROM experiments AS used
        WHERE EXISTS (SELECT 1 FROM results WHERE experiment = used.id)
        GROUP BY kernel, device_id, device_name, size);
CREATE VIEW current_results AS
    SELECT * FROM results WHERE experiment IN (SELECT id FROM current_experiments);
COMMIT;
