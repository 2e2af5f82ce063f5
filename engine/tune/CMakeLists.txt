tutti_engine_library(tune USES search store trace SOURCES
    arbiter.cpp argument_plan.cpp bench.cpp compile_cache.cpp compile_pool.cpp device_sweep.cpp discovery.cpp
    formulas.cpp guidance.cpp journal.cpp measurer.cpp message.cpp replays.cpp selftest.cpp
    strategy_plugins.cpp sweep.cpp task.cpp trial.cpp worker.cpp
    worker_main.cpp workload.cpp)
