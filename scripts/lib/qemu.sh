# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# QEMU is made in three layers, so that an edit costs only what it touches:
# Debian's source (minutes), the files that the patch changes (under a minute)
# and the model (seconds).

MODEL=selftests/board/model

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
	ninja -t commands qemu-system-aarch64 | tail -n 1 |
		sed -e 's/^[^ ]* //' -e 's/-o qemu-system-aarch64 //' -e "s|$1|..|g" >link.flags
}

qemu_base() {
	host_setup
	apt_run apt-get source --download-only qemu
	dpkg-source --no-check -x qemu_*.dsc "$OUT/source"
	mkdir "$OUT/source/build"
	cd "$OUT/source/build" || return
	qemu_base_configure
	ninja qemu-system-aarch64 | while read -r line; do
		echo "$line"
		[[ ! $line =~ ^\[([0-9]+00)/([0-9]+) ]] ||
			echo "  QEMU: ${BASH_REMATCH[1]} of ${BASH_REMATCH[2]} steps" >&3
	done
	qemu_base_record "$OUT/source"
}

# qemu_patched BASE: shares BASE's files, so each is removed before it is replaced.
qemu_patched() {
	local file object

	cp -al "$1/source" "$OUT"
	cd "$OUT/source" || return
	patch -p1 <"$ROOT/$MODEL/qemu.patch"
	install -D "$ROOT/$MODEL/hooks.h" include/coresight/hooks.h
	cd build || return
	# tcg.c holds the table of helpers, to which the patch adds.
	for file in tcg/tcg.c $(sed -n 's|^+++ b/\(.*\.c\)$|\1|p' "$ROOT/$MODEL/qemu.patch"); do
		object=libqemu-aarch64-softmmu.fa.p/${file//\//_}.o
		rm "$object"
		echo "-o $object ../$file"
	done | xargs -L 1 -P "$(nproc)" cc @compile.flags -c
}

# qemu_model PATCHED [FLAG]
qemu_model() {
	local file

	cd "$1/source/build" || return
	# QEMU's headers do not pass the first two warnings that are left out, nor our tables the third.
	for file in "$ROOT/$MODEL"/*.c; do
		printf '%s\0' -o "$WORK/${file##*/}.o" "$file"
	done | xargs -0 -n 3 -P "$(nproc)" cc @compile.flags -c \
		"${@:2}" -Wextra -Wno-unused-parameter -Wno-sign-compare -Wno-missing-field-initializers
	cc -o "$OUT/qemu-system-aarch64" "$WORK"/*.o @link.flags -Wl,--wrap=gicv3_redist_send_sgi
}

# board_log [FLAG]: the reader of the model's execution log.
board_log() {
	cc -O2 -Wall -Wextra "$@" -o "$OUT/board-log" "$ROOT"/selftests/board/log/*.c
}

qemu_firmware() {
	host_setup
	apt_unpack package qemu-efi-aarch64
	cp package/usr/share/qemu-efi-aarch64/QEMU_EFI.fd "$OUT"
}
