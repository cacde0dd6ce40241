# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# The guest's files. It has no disk: the kernel unpacks a chain of cpio archives.

BOARDCTL=selftests/board/guest/boardctl

# guest_archive DIR [PATH...]: write DIR, or those paths in it, to standard output.
guest_archive() (
	cd "$1" && find "${@:2}" | sort | cpio --create --quiet --format=newc --owner=0:0 --reproducible
)

# guest_root_add SYSROOT PATH: a file, the links that lead to it and the libraries that it needs.
guest_root_add() {
	local path library

	path=$(realpath --relative-to="$1" "$1/${2%/*}")/${2##*/}
	[ ! -L "root/$path" ] && [ ! -e "root/$path" ] || return 0
	mkdir -p "root/${path%/*}"
	cp -a "$1/$path" "root/$path"
	if [ -L "$1/$path" ]; then
		guest_root_add "$1" "${path%/*}/$(readlink "$1/$path")"
		return
	fi
	for library in $(readelf -d "$1/$path" 2>/dev/null |
		sed -En 's/.*(NEEDED|SONAME).*\[(.*)\]/\2/p'); do
		guest_root_add "$1" "usr/lib/${CROSS%-}/$library"
	done
}

guest_root_loader() {
	readelf -l "$1/usr/bin/perf" | sed -n 's|.*interpreter: /\(.*\)]|usr/\1|p'
}

# guest_root SYSROOT: only what is used, because unpacking is most of a boot.
guest_root() {
	local path

	mkdir -p root/usr/{bin,sbin,lib}
	ln -s usr/bin usr/sbin usr/lib usr/lib64 root
	for path in $(cd "$1" && echo "$(guest_root_loader "$1")" \
		usr/bin/{busybox,perf,addr2line,ar,as,c++filt,ld,nm,objcopy,objdump,ranlib,readelf} \
		usr/bin/{size,strings,strip} \
		"usr/lib/${CROSS%-}"/{*.so,libgcc_s.so.1,lib{c,m}.so.6,lib{dl.so.2,pthread.so.0,rt.so.1}}); do
		# It would bring curl's libraries, and the guest has no network.
		[[ $path = */libdebuginfod* ]] || guest_root_add "$1" "$path"
	done
	ln -s busybox root/usr/bin/sh
	guest_archive root >"$OUT/root.cpio"
}

# guest_boardctl [FLAG]
guest_boardctl() {
	"${CROSS}gcc" -O2 -Wall -Wextra "$@" -s -o "$OUT/boardctl" "$ROOT/$BOARDCTL.c"
}

# guest_packages NAME...
guest_packages() {
	OUT=$OUT/root debian_tree "$@"
	guest_archive "$OUT/root" >"$OUT/root.cpio"
}
