#!/usr/bin/env bash
# Usage: run.sh SECONDS. Runs each fuzzer for that long. What they learn stays in build-fuzz/corpus, and an input that
# fails is written to build-fuzz.
set -euo pipefail
cd "$(dirname "$0")/../../build-fuzz"
mkdir -p corpus/graph corpus/kernel corpus/lanai corpus/npy corpus/results corpus/scenario corpus/paje corpus/chrome
cp -r ../tests/fuzz/{perfetto,rocpd,rocprof_csv,rocprof_json} corpus
for space in ../projects/*/*.lanai ../tests/fuzz/*.lanai; do
    cp "$space" "corpus/lanai/${space//[.\/]/_}"
done
printf "\x93NUMPY\x01\x00\x20\x00{'descr':'>f4','shape':(2, 1), }ABCDEFGH" >corpus/npy/seed
cp ../projects/saxpy/saxpy.tutti ../projects/imported/{diamond.json,imported.tutti} corpus/graph
cp ../projects/scenarios/*.json ../tests/data/scenario_v1.json corpus/scenario
printf 'Runs\nx;mode;time (us);status;error\n1;"a";1.234,5;ok;0,1\n2;b;;timeout;\n3;a;7,5;ok;2\n' >corpus/results/csv
echo '{"tune_params_keys": ["x"], "cache": {"1": {"x": 1, "time": 2, "times": [2]}, "2": {"x": 2, "time": NaN},' \
    >corpus/results/cache
{ gzip -dc ../projects/nbody/h200.json.gz || true; } | head -n 3 >corpus/results/t4
cp ../tests/fuzz/results/* corpus/results
printf '#ifndef K\n#define K\n#define TILE \\\n 4 /* a */\n#include "k.c"\n#endif\n' >corpus/kernel/source
cp ../tests/data/arguments.cubin corpus/kernel
find ../projects ../tests/data -size -16 \( -name '*.cu' -o -name '*.cl' -o -name '*.c' -o -name '*.py' \) -exec cp -t corpus/kernel --backup=numbered {} +
cp ../tests/fuzz/seed.paje corpus/paje
cp ../tests/fuzz/{seed,job}.json corpus/chrome

# A file may spend its whole step limit on each definition, which is slow under the sanitizers but no fault.
bin/lanai_fuzzer -fork=1 -ignore_timeouts=1 -timeout=3 -max_total_time="$1" -max_len=600 corpus/lanai
bin/graph_fuzzer -fork=1 -ignore_timeouts=1 -timeout=5 -max_total_time="$1" -max_len=4000 corpus/graph
bin/scenario_fuzzer -timeout=20 -max_total_time="$1" -max_len=4000 -verbosity=0 -print_final_stats=1 corpus/scenario
bin/npy_fuzzer -max_total_time="$1" -max_len=200 -verbosity=0 -print_final_stats=1 corpus/npy
TMPDIR=/dev/shm bin/results_fuzzer -max_total_time="$1" -max_len=2500 -timeout=10 -verbosity=0 -print_final_stats=1 \
    corpus/results
TMPDIR=/dev/shm bin/kernel_fuzzer -max_total_time="$1" -max_len=8000 -timeout=10 -verbosity=0 -print_final_stats=1 \
    corpus/kernel
for format in paje chrome perfetto rocpd rocprof_csv rocprof_json; do
    TMPDIR=/dev/shm bin/trace_fuzzer -max_total_time="$1" -max_len=3200 -timeout=10 -verbosity=0 -print_final_stats=1 \
        "corpus/$format"
done
