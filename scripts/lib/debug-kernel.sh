# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# A small kernel that checks itself, from Debian's source. It is the slowest component to make.

# shellcheck disable=SC2034 # scripts/provide reads it
DEBUG_KERNEL_SERIES=7.3
DEBUG_KERNEL_CONFIG=scripts/lib/debug-kernel.config

# Kconfig drops in silence an option whose dependencies are not met.
debug_kernel_configure() {
	local wanted=$ROOT/$DEBUG_KERNEL_CONFIG

	scripts/kconfig/merge_config.sh -n kernel/configs/tiny{-base,}.config "$wanted"
	! grep -E '^(# )?CONFIG_' "$wanted" | grep -vxFf .config ||
		die "the kernel's configuration lacks the lines above"
}

# debug_kernel SERIES
debug_kernel() {
	host_setup
	apt_unpack package "linux-source-$1"
	tar -xf "package/usr/src/linux-source-$1.tar.xz"
	cd "linux-source-$1" || return
	export ARCH=arm64 CROSS_COMPILE=$CROSS KBUILD_BUILD_USER=tracetool KBUILD_BUILD_HOST=board
	debug_kernel_configure
	# A scan takes a lock for each pointer, and checking those would be most of its time.
	sed -i 's/\tkmemleak_scan();/\t({ lockdep_off(); kmemleak_scan(); lockdep_on(); });/' mm/kmemleak.c
	make -j"$(nproc)" Image modules
	cp arch/arm64/boot/Image vmlinux "$OUT"
	cp .config "$OUT/config"
	mkdir "$OUT/modules"
	kernel_install_headers
}
