#!/usr/bin/env bash
# Runs the self-test, a sweep and a scenario on Intel's OpenCL driver for CPUs, which holds to the standard where PoCL
# is lenient. Debian lacks that driver, so it comes from conda-forge, into build/intel-opencl.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
tutti=${TUTTI:-$root/build/bin/tutti}
prefix=${TUTTI_INTEL_OPENCL:-$root/build/intel-opencl}

if [ ! -d "$prefix/etc/OpenCL/vendors" ]; then
    installer=$(command -v micromamba || command -v conda || true)
    if [ -z "$installer" ] || [ "$(uname -m)" != x86_64 ]; then
        echo "Skipping Intel's OpenCL, which needs micromamba or conda, and x86-64." >&2
        exit 0
    fi
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge intel-opencl-rt
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors TUTTI_CACHE_DIR=$work/cache TUTTI_CONFIG_DIR=$work
export LD_LIBRARY_PATH=$prefix/lib # The driver needs a newer C++ library than Debian's.

"$tutti" devices --json >devices.json
grep -q 'Intel(R) OpenCL' devices.json
"$tutti" selftest --device opencl:0

cp -r "$root/projects/gemm" "$root/projects/scenarios" .
"$tutti" tune gemm --device opencl:0 --budget 10 --set M=256 --set N=256 --set K=256 | tee sweep.txt
grep -q 'verified: matches the reference' sweep.txt
"$tutti" calibrate scenarios/tex.json --device opencl:0 # It divides a device that already has buffers.
