# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# QEMU is made in three layers, so that an edit costs only what it touches:
# Debian's source (minutes), the files that the patch changes (under a minute)
# and the model (seconds).

qemu_base_configure() {
	printf 'CONFIG_%s=y\n' ARM_VIRT ARM_GICV3_TCG SEMIHOSTING ARM_COMPATIBLE_SEMIHOSTING \
		ARM_V7M VIRTIO_PCI VIRTIO_BLK VIRTIO_SERIAL >../configs/devices/aarch64-softmmu/board.mak
	../configure --target-list=aarch64-softmmu --without-default-features \
		--without-default-devices --with-devices-aarch64=board --enable-tcg \
		--enable-fdt=system --disable-docs --disable-tools --disable-werror \
		--disable-debug-info --with-git-submodules=ignore --disable-install-blobs
}

# The later layers replay these commands, from a directory of another name.
qemu_base_record() {
	ninja -t commands libqemu-aarch64-softmmu.fa.p/target_arm_helper.c.o | tail -n 1 |
		sed -e 's/^[^ ]* //' -e 's/ -MD .*//' -e "s|$1|..|g" >compile.flags
	ninja -t compdb -x c_LINKER c_LINKER_RSP |
		jq -r '.[] | select(.output == "qemu-system-aarch64") | .command' |
		sed -e 's/^[^ ]* //' -e 's/-o qemu-system-aarch64 //' -e "s|$1|..|g" >link.flags
}

qemu_base() {
	host_setup
	apt_run apt-get source --download-only qemu
	dpkg-source --no-check -x qemu_*.dsc "$OUT/source"
	mkdir "$OUT/source/build"
	cd "$OUT/source/build" || return
	qemu_base_configure
	ninja qemu-system-aarch64 |
		awk -F '[][/]' '{ print } $2 ~ /00$/ { print "  QEMU: " $2 " of " $3 >"/dev/fd/3"; fflush() }'
	qemu_base_record "$OUT/source"
}
