#!/usr/bin/env bash
# Checks, as root, that an ordinary user with sudo can clone the last commit into a bare Debian 12, build it, tune the
# example and pass the tests. It uses this machine's package sources, and takes about 20 minutes and 5 GB.
set -euo pipefail
source=$(readlink -f "$(dirname "$0")/../..")
root=$(mktemp -d /var/tmp/tutti-root-XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# shellcheck disable=SC2016 # apt expands this itself.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
debootstrap --variant=minbase --include=sudo,ca-certificates bookworm "$root" "$mirror" >/dev/null
for file in /etc/hosts /etc/resolv.conf /etc/ssl/certs/ca-certificates.crt /etc/apt/apt.conf.d/*[Pp]roxy*; do
    [ ! -e "$file" ] || cp -L "$file" "$root$file"
done

chroot "$root" useradd --create-home user
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
git -c safe.directory='*' clone --quiet "file://$source" "$root/home/user/tutti"
chroot "$root" chown -R user: /home/user

# The mounts belong to a namespace of their own, so they end with it.
unshare --mount bash -es "$root" <<'INSIDE'
mount -t proc proc "$1/proc"
mount --rbind /sys "$1/sys"
mount --rbind /dev "$1/dev"
chroot "$1" su --login user --shell /bin/bash --command '
    set -e
    cd tutti
    ./start projects/gemm --screenshot /tmp/window.png
    build/bin/tutti tune projects/gemm
    ./start test' </dev/null
INSIDE
