PRAGMA application_id = 1416983624;
PRAGMA user_version = 1;
CREATE TABLE timings (
    kernel TEXT NOT NULL, variant TEXT NOT NULL, code TEXT NOT NULL, device TEXT NOT NULL,
    work_items INTEGER NOT NULL, bytes INTEGER NOT NULL,
    kernel_ns TEXT NOT NULL, to_device_ns TEXT NOT NULL, to_host_ns TEXT NOT NULL, passed_over_ns INTEGER NOT NULL,
    PRIMARY KEY (kernel, variant, code, device, work_items, bytes)) WITHOUT ROWID;
INSERT INTO timings VALUES
    ('gemm', 'tiles.cu', 'abc', 'cuda, A GPU, 13.0, 132 units', 4096, 1048576, '[19000,900000,20000]', '[90000]', '[]', 7);
