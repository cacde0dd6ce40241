# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Debian's kernels, and the parts of their source that the project uses.

# kernel_suite SERIES
kernel_suite() {
	case $1 in
	6.1 | 6.12) echo bookworm ;;
	*) echo trixie-backports ;;
	esac
}

# kernel_images SERIES_REGEX: a pattern for the names of such kernels' packages.
kernel_images() {
	echo "linux-image-$1\\.[-+.0-9deb]+-$KERNEL_FLAVOUR"
}

# shellcheck disable=SC2034 # apt.sh reads APT_SUITE
kernel_list_series() {
	for APT_SUITE in bookworm trixie-backports; do
		host_setup >&2
		apt_matching "$(kernel_images '[0-9]+\.[0-9]+')"
	done | cut -d - -f 3 | cut -d . -f 1,2 | sort -uV
}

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

# kernel_binary SERIES HEADERS
kernel_binary() {
	local release

	host_setup
	release=$(cat "$2/release")
	# From 6.19 on, the image's package only depends on the others.
	# shellcheck disable=SC2046 # one word per package
	apt_unpack image $(apt_matching "linux-(image|binary|modules)-${release//+/[+]}-$KERNEL_FLAVOUR")
	cp "$(find image -type f -name 'vmlinu[xz]*')" "$OUT/Image"
	ln -s "$(realpath "$2/build")" "$OUT/build"
	cp "$2/build/.config" "$OUT/config"
	mkdir "$OUT/modules"
	find image -regextype egrep \
		-regex '.*/(coresight[^/]*|configfs|virtio(_(ring|mmio|pci.*|console))?)\.ko(\.xz)?' \
		-exec cp -t "$OUT/modules" {} +
	find "$OUT/modules" -name '*.xz' -exec unxz {} +
	[ "$ARCHITECTURE" != arm64 ] || [ -e "$OUT/modules/coresight-tmc.ko" ] || kernel_binary_sinks "$1"
}

# In a prepared source tree: makes $OUT/build a KDIR.
kernel_install_headers() {
	# With CC and HOSTCC equal, the build's own tools stay the host's.
	srctree=. SRCARCH=$KERNEL_ARCH CC=cc HOSTCC=cc scripts/package/install-extmod-build "$OUT/build"
	cp .config "$OUT/build"
	# Only a source tree has the signatures of KVM's tracepoints, for the module to be checked with.
	cp --parents arch/arm64/kvm/trace_arm.h "$OUT/build"
}
