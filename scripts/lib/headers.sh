# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# A KDIR for each of Debian's kernels, which builds modules on either host and can be moved.

# kernel_headers_tools PACKAGE...: sets "tools", the root of these and of the kernel's compiler.
# Debian 13's kernels need its GCC and C library, which are newer than a Debian 12 host's.
kernel_headers_tools() {
	local triple=${CROSS%-}

	tools=$("$ROOT/scripts/provide" --host --suite trixie-backports packages \
		"gcc-14-${triple//_/-}" pahole "$@" 2>&3)/root
}

# kernel_headers_compiler FILE COMMAND: Debian's Makefile reads FILE after it has set CC.
kernel_headers_compiler() {
	sed -i '/^CC = /d' "$1"
	echo "CC = $2" >>"$1"
}

# kernel_headers_packaged RELEASE
kernel_headers_packaged() {
	local headers=linux-headers-$1-$KERNEL_FLAVOUR compiler=${CROSS}gcc kbuild tools

	kbuild=$(apt_run apt-cache depends "$headers" | sed -n 's|.*Depends: \(linux-kbuild-[^: ]*\).*|\1|p')
	apt_unpack "$OUT" "$headers" "linux-headers-$1-common"
	if [ "$APT_SUITE" = bookworm ]; then
		apt_unpack "$OUT" "$kbuild:$(dpkg --print-architecture)"
	else
		kernel_headers_tools "$kbuild"
		ln -s "$tools/usr/lib/$kbuild" "$OUT/usr/lib"
		compiler=$tools/usr/bin/${CROSS}gcc-14
	fi
	ln -s "usr/src/$headers" "$OUT/build"
	kernel_headers_compiler "$OUT/build/.kernelvariables" "$compiler"
	# shellcheck disable=SC2016 # make expands this
	sed -i 's|/usr/src|$(realpath $(dir $(lastword $(MAKEFILE_LIST)))..)|' "$OUT/build/Makefile"
}

# The kernel's own configuration if its image has it, or else the fragments that it was made from.
kernel_headers_configure() {
	apt_unpack ../image "linux-image-$1-$KERNEL_FLAVOUR"
	if [ -d ../image/boot ]; then
		cat ../image/boot/config-*
	else
		cat debian/config/{,"$DEBIAN_ARCH"/}config
	fi >.config
	make olddefconfig modules_prepare -j"$(nproc)" ARCH="$KERNEL_ARCH" CROSS_COMPILE="$CROSS" \
		CC="$tools/usr/bin/${CROSS}gcc-14" PAHOLE="$tools/usr/bin/pahole" \
		KERNELRELEASE="$1-$KERNEL_FLAVOUR"
}

# What the source exports to any module, for modpost to check ours against. These kernels have no
# CONFIG_MODVERSIONS, so the checksums are not used.
kernel_headers_exports() {
	local macros='EXPORT_(PER_CPU_|TRACEPOINT_)?SYMBOL(_GPL|_NOKASAN)?|define_dev_printk_level'

	{
		grep -rhoE --include='*.[chS]' "($macros)\\([a-zA-Z0-9_]+[,)]" \
			"arch/$KERNEL_ARCH" drivers fs include kernel lib mm net security
		# A macro pastes these names together. Every tracepoint calls one.
		printf 'EXPORT_SYMBOL_GPL(bpf_trace_run%d)\n' {1..12}
	} |
		sed -E -e 's/.*TRACEPOINT.*\(/(__tracepoint_/' \
			-e 's/.*\((.*)./0x00000000\t\1\tvmlinux\tEXPORT_SYMBOL_GPL\t/' | sort -u
}

# kernel_headers_from_source RELEASE: backports keep an earlier series' signed image and its
# source, but not its headers.
kernel_headers_from_source() {
	local version tools

	version=$(apt_run apt-cache show "linux-image-$1-$KERNEL_FLAVOUR" | sed -n 's/^Version: //p')
	apt_run apt-get source --only-source --download-only "linux=$version"
	dpkg-source --no-check -x linux_*.dsc source
	cd source || return
	kernel_headers_tools
	kernel_headers_configure "$1"
	kernel_headers_exports >Module.symvers
	kernel_install_headers
	printf '%s\n' "override KERNELRELEASE = $1-$KERNEL_FLAVOUR" >"$OUT/build/.kernelvariables"
	kernel_headers_compiler "$OUT/build/.kernelvariables" "$tools/usr/bin/${CROSS}gcc-14"
}

# kernel_headers SERIES
kernel_headers() {
	local release

	host_setup
	release=$(apt_newest "$(kernel_images "${1//./\\.}")")
	release=${release#linux-image-}
	release=${release%-"$KERNEL_FLAVOUR"}
	echo "$release" >"$OUT/release"
	if [ -n "$(apt_matching "linux-headers-${release//+/[+]}-$KERNEL_FLAVOUR")" ]; then
		kernel_headers_packaged "$release"
	else
		kernel_headers_from_source "$release"
	fi
	# A module's BTF needs the full vmlinux. The C header keeps the option,
	# because it changes the layout of struct module.
	sed -i '/^CONFIG_DEBUG_INFO_BTF_MODULES=/d' "$OUT/build/include/config/auto.conf"
}
