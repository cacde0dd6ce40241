# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Trees of Debian's packages: to build against, and to run in the guest.

# An absolute link would lead the cross linker into the host's own files.
debian_tree_relink() {
	local link

	find "$OUT" -type l -lname '/*' | while read -r link; do
		ln -sfnr "$OUT$(readlink "$link")" "$link"
	done
}

# debian_tree PACKAGE...: the packages and their dependencies, with /usr merged.
debian_tree() {
	local packages dir

	host_setup
	for dir in bin sbin lib lib64; do
		mkdir -p "$OUT/usr/$dir"
		ln -s "usr/$dir" "$OUT/$dir"
	done
	packages=$(apt_closure "$@")
	# shellcheck disable=SC2086 # one word per package
	apt_unpack "$OUT" $packages
	rm -rf "$OUT"/usr/share/{doc,info,lintian,locale,man}
	debian_tree_relink
}

# host_packages_wrap PROGRAM: a script takes its place, and runs it with the tree's own loader.
# A compiler finds its other parts through argv[0], so that stays the script's.
host_packages_wrap() {
	local loader up

	loader=$(readelf -l "$1" 2>/dev/null | sed -n 's|.*interpreter: \(.*\)]|\1|p') || return 0
	[[ $loader && $1 != *.so* ]] || return 0
	up=$(realpath --relative-to="${1%/*}" "$OUT/root")
	mv "$1" "$1.elf"
	cat >"$1" <<-EOF
		#!/bin/sh
		self=\$(realpath "\$0") && root=\${self%/*}/$up
		exec "\$root$loader" --library-path "\$root/usr/lib/${CROSS%-}" --argv0 "\$0" "\$self.elf" "\$@"
	EOF
	chmod +x "$1"
}

# host_packages NAME...: for the programs of another release, which may need a newer C library.
host_packages() {
	local program

	OUT=$OUT/root debian_tree "$@"
	find "$OUT/root" -type f -perm -u+x >programs
	while read -r program; do
		host_packages_wrap "$program"
	done <programs
}
