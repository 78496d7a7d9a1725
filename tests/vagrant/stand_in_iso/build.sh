#!/bin/sh
# Builds stand-in.iso in the current folder: a small Debian that installs itself as Windows would,
# from a disc that a BIOS boots, onto a SATA disk, with the answers from a second disc.
# Usage: build.sh SUITE [MIRROR]. The folder holds apt.conf, with the options for fetching.
set -eu
here=$(dirname "$0")
suite=$1
shift

: >key.pub # the installer takes the real one from the answer disc
cp "$here/../../../vagrant/box/customize.sh" "$here/hook.sh" "$here/init" .
# The cloud kernel has no drivers for the hardware that Windows gets.
# shellcheck disable=SC2016
mmdebstrap --variant=apt --architectures=amd64 --aptopt=./apt.conf \
    --include=linux-image-amd64,tiny-initramfs,grub-pc-bin,systemd-sysv,udhcpc,busybox-static \
    --include=openssh-server,python3,sudo,iproute2,procps \
    --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook='copy-in key.pub customize.sh hook.sh init /tmp' \
    --customize-hook='chroot "$1" sh -ec "sh /tmp/customize.sh; sh /tmp/hook.sh"' \
    "$suite" root.tar "$@"

mkdir root disc
truncate --size=512M disc/disk.raw
fakeroot sh -ec 'tar -xpf root.tar -C root --numeric-owner
    mke2fs -q -t ext4 -E offset=1048576,lazy_itable_init=0 -d root disc/disk.raw 511M'
dd if=root/boot/loader.img of=disc/disk.raw conv=notrunc status=none
# One bootable partition of type 0x83, from sector 2048, of 511 MiB.
printf '\200\376\377\377\203\376\377\377\000\010\000\000\000\370\017\000' |
    dd of=disc/disk.raw ibs=64 obs=1 seek=446 conv=sync,notrunc status=none
cp root/boot/vmlinuz root/boot/initrd.img root/boot/eltorito.img disc
xorriso -as mkisofs -quiet -R -V STANDIN_X64FREE_EN-GB_DV9 -o stand-in.iso \
    -b eltorito.img -no-emul-boot -boot-load-size 4 -boot-info-table disc
rm -rf root root.tar disc
