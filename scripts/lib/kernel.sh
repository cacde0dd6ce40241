# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Debian's kernels, and the parts of their source that the project uses.

# linux_source SERIES
linux_source() {
	host_setup
	apt_unpack package "linux-source-$1"
	tar -xf "package/usr/src/linux-source-$1.tar.xz" -C "$OUT" --strip-components=1 \
		--wildcards --no-wildcards-match-slash \
		'*/drivers/hwtracing/coresight' '*/include' '*/arch/arm64/include' \
		'*/tools/perf/util/cs-etm*' '*/tools/perf/arch/arm/util/cs-etm.c' \
		'*/tools/testing/selftests/'{'kselftest*.h',kselftest,run_kselftest.sh} \
		'*/scripts/checkpatch.pl' '*/scripts/spelling.txt' '*/scripts/const_structs.checkpatch'
}

# kernel_tools SOURCE
kernel_tools() {
	cp "$1"/tools/testing/selftests/kselftest*.h "$1"/scripts/* "$OUT"
}

# kernel_binary_headers SERIES RELEASE: make $OUT/build a KDIR that can be moved.
kernel_binary_headers() {
	local headers=linux-headers-$2-$KERNEL_FLAVOUR kbuild

	kbuild=$(apt_run apt-cache depends "$headers" | sed -n 's|.*Depends: \(linux-kbuild-[^: ]*\).*|\1|p')
	apt_unpack "$OUT" "$headers" "linux-headers-$2-common" "$kbuild:$(dpkg --print-architecture)"
	ln -s "usr/src/$headers" "$OUT/build"
	# shellcheck disable=SC2016 # make expands this
	sed -i 's|^include /usr/src|include $(realpath $(dir $(lastword $(MAKEFILE_LIST)))..)|' \
		"$OUT/build/Makefile"
	# A module's BTF needs the full vmlinux. The C header keeps the option,
	# because it changes the layout of struct module.
	sed -i '/^CONFIG_DEBUG_INFO_BTF_MODULES=/d' "$OUT/build/include/config/auto.conf"
}

# Debian's 6.1 leaves out these drivers.
kernel_binary_sinks() {
	local module

	cp -r "$("$ROOT/scripts/provide" "linux-$1" 2>&3)/drivers/hwtracing/coresight" sinks
	printf '%s\n' 'obj-m := coresight-tmc.o coresight-etb10.o coresight-tpiu.o' \
		'coresight-tmc-y := coresight-tmc-core.o coresight-tmc-etf.o coresight-tmc-etr.o' \
		>sinks/Kbuild
	make -C "$OUT/build" -j"$(nproc)" M="$PWD/sinks" ARCH=arm64 CROSS_COMPILE="$CROSS" modules
	for module in sinks/*.ko; do
		"${CROSS}strip" --strip-debug -o "$OUT/modules/${module##*/}" "$module"
	done
}

# kernel_binary SERIES
kernel_binary() {
	local image release suffix=-unsigned

	[ "$ARCHITECTURE" != ppc64le ] || suffix=''
	host_setup
	image=$(apt_newest "linux-image-${1//./\\.}\.[-+.0-9deb]+-$KERNEL_FLAVOUR$suffix")
	release=${image#linux-image-}
	release=${release%-"$KERNEL_FLAVOUR$suffix"}
	apt_unpack image "$image"
	cp image/boot/vmlinu[xz]-* "$OUT/Image"
	cp image/boot/config-* "$OUT/config"
	mkdir "$OUT/modules"
	find image -regextype egrep \
		-regex '.*/(coresight[^/]*|configfs|virtio(_(ring|mmio|pci.*|console))?)\.ko(\.xz)?' \
		-exec cp -t "$OUT/modules" {} +
	find "$OUT/modules" -name '*.xz' -exec unxz {} +
	kernel_binary_headers "$1" "$release"
	[ "$ARCHITECTURE" != arm64 ] || [ -e "$OUT/modules/coresight-tmc.ko" ] || kernel_binary_sinks "$1"
}
