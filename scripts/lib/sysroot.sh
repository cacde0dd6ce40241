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
