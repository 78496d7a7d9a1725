#!/bin/sh
# Runs inside the stand-in, after the offline box's own customize.sh.
set -eu
kernel=$(ls /lib/modules)

mkdir -p /tmp/initrd/bin
cd /tmp/initrd
cp /bin/busybox bin
install -m 755 /tmp/init init
for module in ahci sd_mod sr_mod isofs crc32c_generic ext4 e1000e; do
    modprobe --set-version "$kernel" --show-depends "$module"
done | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r path; do
    cp "$path" .
    basename "$path" >>modules
done
find . | busybox cpio -o -H newc >/boot/initrd.img
mv "/boot/vmlinuz-$kernel" /boot/vmlinuz
rm -rf "/lib/modules/$kernel/kernel" /tmp/initrd

# loader FORMAT PLACE MODE: a GRUB that starts the kernel in PLACE, and tells init what to do.
loader() {
    printf '%s\n' "linux $2/vmlinuz console=ttyS0 quiet no_timer_check cryptomgr.notests mode=$3" \
        "initrd $2/initrd.img" boot >/tmp/grub.cfg
    grub-mkimage -O "$1" -p / -c /tmp/grub.cfg biosdisk part_msdos ext2 iso9660 linux boot
}
loader i386-pc-eltorito '' install >/boot/eltorito.img
loader i386-pc '(hd0,msdos1)/boot' boot | cat /usr/lib/grub/i386-pc/boot.img - >/boot/loader.img

# The builder ends with Windows' own command.
cat >/usr/local/bin/shutdown <<'END'
#!/bin/sh
[ "$1" = /s ] && exec sudo systemd-run --quiet --on-active=2 systemctl poweroff
END
chmod 755 /usr/local/bin/shutdown
