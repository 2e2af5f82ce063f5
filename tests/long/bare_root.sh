#!/usr/bin/env bash
# Checks, as root, that an ordinary user with sudo can install the package from dist/ in a bare Debian 12 and tune an
# example; and then, unless the argument is "package", clone the last commit, build it and pass the tests. It uses this
# machine's package sources, and takes about 25 minutes and 5 GB.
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
cp "$source"/dist/tutti_*.deb "$root/tmp/tutti.deb"
chroot "$root" chown -R user: /home/user

# The mounts belong to a namespace of their own, so they end with it.
unshare --mount bash -es "$root" "${1:-all}" <<'INSIDE'
mount -t proc proc "$1/proc"
mount --rbind /sys "$1/sys"
mount --rbind /dev "$1/dev"
chroot "$1" su --login user --shell /bin/bash --command '
    set -e
    sudo apt-get install --yes --quiet --quiet --no-install-recommends /tmp/tutti.deb >/dev/null
    tutti doctor
    cp -r /usr/share/tutti/projects/pipeline .
    tutti tune pipeline --graph --budget 4
    tutti run pipeline --report report.pdf
    tutti-gui pipeline --screenshot window.png
    sudo apt-get purge --yes --quiet --quiet --autoremove tutti >/dev/null' </dev/null
[ "$2" != package ] || exit 0
chroot "$1" su --login user --shell /bin/bash --command '
    set -e
    cd tutti
    ./start projects/gemm --screenshot /tmp/window.png
    build/bin/tutti tune projects/gemm
    ./start test' </dev/null
INSIDE
