#!/usr/bin/env bash
# Packs build/ into dist/tutti_VERSION_ARCHITECTURE.deb. `./start package` builds first.
set -euo pipefail
umask 022
root=$(readlink -f "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/tutti
version=$("$root/build/bin/tutti" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)
maintainer=${TUTTI_MAINTAINER:-Tutti developers <tutti@tutti.invalid>}

DESTDIR=$tree cmake --install "$root/build" --prefix /usr >/dev/null
cd "$work"
mapfile -t programs < <(find "$tree/usr/bin" "$tree/usr/lib" -type f \( -path '*/bin/*' -o -name '*.so*' \) | sort)
strip --strip-unneeded --remove-section=.comment "${programs[@]}"
# Debian's MPI is on the loader's own path.
echo "file(RPATH_REMOVE FILE \"$tree/usr/lib/tutti/libtutti_mpi.so\")" >rpath.cmake && cmake -P rpath.cmake
find "$tree" -type f -exec chmod 644 {} + && chmod 755 "$tree"/usr/bin/* "$tree/usr/share/tutti/tune.sbatch"
gzip -9n "$tree"/usr/share/man/man1/*

mkdir -p "$tree/DEBIAN" "$tree/usr/share/doc/tutti"
gzip -9n >"$tree/usr/share/doc/tutti/changelog.gz" <<END
tutti ($version) unstable; urgency=medium

  * Version $version. The manual is in /usr/share/tutti/docs.

 -- $maintainer  $(date --rfc-email --utc --date "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
cat >"$tree/usr/share/doc/tutti/copyright" <<END
Copyright 2026 Tutti developers

The programs are under the GNU General Public License, version 3 or later:
see /usr/share/common-licenses/GPL-3.

The libraries, headers, plugins and examples are under the Apache License 2.0:
see /usr/share/common-licenses/Apache-2.0.
END
printf 'libiris 0 tutti (>= %s)\nlibtutti 0 tutti (>= %s)\n' "$version" "$version" >"$tree/DEBIAN/shlibs"
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"

# MPI is loaded only when it is asked for, so it is no dependency.
printf 'Source: tutti\n\nPackage: tutti\nArchitecture: any\n' >debian/control
mapfile -t needed < <(printf '%s\n' "${programs[@]}" | grep -v libtutti_mpi)
libraries=$(dpkg-shlibdeps -O -xtutti --warnings=0 -l"$tree/usr/lib" "${needed[@]}" | cut -d = -f 2-)
cat >"$tree/DEBIAN/control" <<END
Package: tutti
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: $libraries, g++, qt6-qpa-plugins, fonts-dejavu-core
Recommends: ocl-icd-libopencl1, pocl-opencl-icd | opencl-icd, openssh-client
Suggests: cmake, make, gfortran, libpapi7.0, openmpi-bin
Section: devel
Priority: optional
Description: workbench for making compute kernels fast
 Tutti tunes OpenMP, OpenCL, CUDA and HIP kernels, and verifies every variant.
 It runs task graphs across CPUs and GPUs with the winners, shows where a
 trace's time went, and plans how kernels should share a GPU.
END
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
mkdir -p "$root/dist"
dpkg-deb --root-owner-group --build "$tree" "$root/dist/tutti_${version}_$architecture.deb"
