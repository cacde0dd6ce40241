# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# What packaging needs from Debian's archive.

# debian_symbols PACKAGE...: the libraries that they need, laid out as one package that is being
# built. From that, dpkg-shlibdeps learns which version of which package has each symbol.
debian_symbols() {
	local packages deb list

	host_setup
	packages=$(apt_closure "$@" | grep -Ev -- '-(dev|bin|devtools)$')
	# shellcheck disable=SC2086 # one word per package
	apt_run apt-get download $packages
	mkdir "$OUT/DEBIAN"
	for deb in *.deb; do
		dpkg-deb --control "$deb" "$deb.control"
		[ ! -e "$deb.control/shlibs" ] || dpkg-deb --extract "$deb" "$OUT"
	done
	for list in shlibs symbols; do
		cat ./*.control/$list >"$OUT/DEBIAN/$list"
	done
}

# debian_database PACKAGE...: a /var/lib/dpkg in which they and their dependencies are installed.
debian_database() {
	local packages name

	host_setup
	packages=$(apt_closure "$@")
	mkdir "$OUT"/{info,updates,triggers}
	echo 1 >"$OUT/info/format"
	# shellcheck disable=SC2086 # one word per package
	apt_run apt-cache show --no-all-versions $packages |
		sed -E -e '/^(Filename|Size|MD5sum|SHA[0-9]+):/d' \
			-e '/^Package:/a Status: install ok installed' >"$OUT/status"
	for name in $packages; do
		touch "$OUT/info/$name"{,":$DEBIAN_ARCH"}.list
	done
}

libmnl_archive() {
	host_setup
	apt_unpack package libmnl-dev
	cp package/usr/lib/*/libmnl.a "$OUT"
}
