#!/bin/bash
# SPDX-License-Identifier: MIT
# The build's guards, and that nothing which is killed half-way spoils the next attempt.
. selftests/release/lib.sh

export TRACETOOL_CACHE=$scratch/cache scratch
export -f make

# script NAME: an executable in $scratch/bin, from standard input.
script() {
	mkdir -p "$scratch/bin"
	{ echo '#!/bin/bash' && cat; } >"$scratch/bin/$1"
	chmod +x "$scratch/bin/$1"
}

# is_killed COMMAND...: it has a process group to itself, in which something runs `kill -KILL 0`.
is_killed() {
	local status=0

	setsid --wait bash -c '"$@"; exit' - "$@" || status=$?
	[[ $status =~ ^(9|137)$ ]] || equal "$status" 137
}

# tool_of SOURCE...: links these in place of the tool's own.
tool_of() {
	make O="$scratch/tool" USER_SOURCES="$*" "$scratch/tool/tracetool"
}

duplicates_are_errors() {
	echo 'int twice = 1; int main(void) { return twice - 1; }' >"$scratch/one.c"
	echo 'int twice = 2;' >"$scratch/two.c"
	tool_of "$scratch/one.c"
	tool_of "$scratch"/{one,two}.c >"$scratch/log" 2>&1 && return 1
	grep 'multiple definition of .twice' "$scratch/log"
}

warnings_can_be_let_by() {
	local target

	echo 'int main(void) { int unused; return 0; }' >"$scratch/warns.c"
	unset WERROR
	tool_of "$scratch/warns.c"
	WERROR=1 tool_of "$scratch/warns.c" && return 1
	for target in lint test; do
		make -n O="$scratch/tool" USER_SOURCES="$scratch/warns.c" UNIT_TESTS= "$target" >"$scratch/log"
		grep -e '-Werror .*warns\.c' "$scratch/log"
	done
}

# A fresh machine has none until a target has run scripts/setup.
compiler_can_come_later() {
	make help CC=nonesuch-gcc >"$scratch/help" 2>"$scratch/log"
	equal "$(cat "$scratch/log")" ''
	grep 'make demo' "$scratch/help"
	make -n deb CROSS_COMPILE=nowhere/aarch64-linux-gnu- | grep 'scripts/deb .* arm64$'
	refuses 2 'nonesuch-gcc does not run' make O="$scratch/none" CC=nonesuch-gcc "$scratch/none/flags"
}

# killed_while_writing PATTERN: the compiler cuts short the output that matches, and all is killed.
killed_while_writing() {
	local options=(O="$scratch/killed" CC="$scratch/bin/dying-cc" USER_SOURCES="$scratch/main.c")

	rm -rf "$scratch/killed"
	echo 'int main(void) { return 0; }' >"$scratch/main.c"
	script dying-cc <<-'EOF'
		cc "$@" || exit
		while [ $# -gt 1 ] && [ "$1" != -o ]; do shift; done
		[[ -z $DIE_AT || ${2##*/} != $DIE_AT ]] || { truncate -s 100 "$2"; kill -KILL 0; }
	EOF
	DIE_AT=$1 is_killed make "${options[@]}" "$scratch/killed/tracetool"
	make "${options[@]}" "$scratch/killed/tracetool"
	"$scratch/killed/tracetool"
}

# This kernel's build system, like the real one, trusts any object that it finds.
module_is_killed() {
	local options=(module O="$scratch/module" KDIR="$scratch/linux")

	mkdir "$scratch/linux"
	touch "$scratch/linux/Module.symvers"
	# shellcheck disable=SC2016 # make expands them
	printf '%s\n' 'modules: $(M)/kmod/main.o' '%.o: ; echo half >$@; $(DIE) echo whole >$@' \
		>"$scratch/linux/Makefile"
	DIE='kill -KILL 0;' is_killed make "${options[@]}"
	equal "$(cat "$scratch/module/kmod/main.o")" half
	make "${options[@]}"
	equal "$(cat "$scratch/module/kmod/main.o")" whole
}

# Kernels, QEMU, npm's modules and the benchmark's recordings are all entries of this kind.
entries_are_whole_or_absent() {
	script entry <<-'EOF'
		. scripts/lib/common.sh
		. scripts/lib/cache.sh
		recipe() { echo half >>"$OUT/file"; $TROUBLE | cat; echo whole >>"$OUT/file"; }
		cache_get entry recipe
	EOF
	TROUBLE='kill -KILL 0' is_killed "$scratch/bin/entry"
	TROUBLE=false refuses 1 'could not make entry' "$scratch/bin/entry"
	equal "$(find "$TRACETOOL_CACHE" -maxdepth 1 -name 'entry*')" ''
	equal "$(cat "$(TROUBLE=true "$scratch/bin/entry")/file")" $'half\nwhole'
	# And now it is not made again.
	TROUBLE=false "$scratch/bin/entry"
}

# apt-get is a mock here, whose mirror has the main suite alone.
indexes_are_fetched_again() {
	script apt-get <<-'EOF'
		case " $* " in
		*' indextargets '*) . /etc/os-release && echo http://mirror.invalid/debian/ "$VERSION_CODENAME" ;;
		*' update '*) echo update >>"$scratch/updates" && ${TROUBLE:-true} ;;
		*) exit 100 ;;
		esac
	EOF
	script apt <<-'EOF'
		. scripts/lib/common.sh
		. scripts/lib/cache.sh
		. scripts/lib/apt.sh
		apt_update
		[ $# = 0 ] || apt_run apt-get "$@"
	EOF
	PATH=$scratch/bin:$PATH
	TROUBLE='kill -KILL 0' is_killed apt
	apt
	apt
	equal "$(wc -l <"$scratch/updates")" 2
	grep 'mirror.invalid/debian-security/ [a-z]*-security' "$TRACETOOL_CACHE"/apt-*/sources.list
	apt download superseded && return 1
	apt
	equal "$(wc -l <"$scratch/updates")" 3
}

# make_package NAME: its postinst kills the installation when it is told to.
make_package() {
	mkdir -p "$scratch/$1/DEBIAN" "$scratch/mirror"
	printf '%s\n' "Package: $1" 'Version: 1' 'Architecture: all' 'Description: a test' \
		'Maintainer: tracetool <packages@tracetool.invalid>' >"$scratch/$1/DEBIAN/control"
	# shellcheck disable=SC2016 # the script expands it
	printf '%s\n' '#!/bin/sh' '[ -z "$DIE" ] || kill -KILL 0' >"$scratch/$1/DEBIAN/postinst"
	chmod 755 "$scratch/$1/DEBIAN"{,/postinst}
	dpkg-deb --build "$scratch/$1" "$scratch/mirror"
	(cd "$scratch/mirror" && dpkg-scanpackages . >Packages)
}

# The real apt and dpkg, on a system of their own.
dpkg_is_killed() {
	local system=$scratch/system

	make_package sample
	mkdir -p "$system"/{etc/apt/{apt.conf.d,preferences.d},var/{log/apt,cache/apt}} \
		"$system"/var/lib/{apt/lists,dpkg/{info,updates}} "$scratch/project/scripts/lib"
	touch "$system/var/lib/dpkg/status"
	echo "deb [trusted=yes] file:$scratch/mirror ./" >"$system/etc/apt/sources.list"
	printf '%s\n' "Dir \"$system\";" "Dir::State::status \"$system/var/lib/dpkg/status\";" \
		"Dir::Bin::dpkg \"$scratch/dpkg/dpkg\";" 'APT::Sandbox::User root;' 'Dpkg::Use-Pty false;' \
		>"$system/apt.conf"
	script dpkg <<<"exec $(command -v dpkg) --root='$system' --log=/dev/null --force-script-chrootless \"\$@\""
	mkdir "$scratch/dpkg" && mv "$scratch/bin/dpkg" "$scratch/dpkg"
	export APT_CONFIG=$system/apt.conf DPKG_ADMINDIR=$system/var/lib/dpkg PATH=$scratch/dpkg:$PATH
	cp --parents scripts/{setup,lib/common.sh} "$scratch/project"
	echo 'group sample' >"$scratch/project/scripts/packages"

	DIE=yes is_killed "$scratch/project/scripts/setup" group
	refuses 100 'dpkg was interrupted' apt-get install sample
	"$scratch/project/scripts/setup" group
	# shellcheck disable=SC2016 # dpkg expands it
	equal "$(dpkg-query -W -f '${db:Status-Status}' sample)" installed
}

check 'a symbol that is defined twice is an error' duplicates_are_errors
check 'a warning is an error in make lint and make test, and not in a plain build' warnings_can_be_let_by
check 'only compiling needs the compiler' compiler_can_come_later
check 'a build that is killed in the compiler recovers' killed_while_writing 'main.o*'
check 'so does one that is killed in the linker' killed_while_writing 'tracetool*'
check "and so does the module's" module_is_killed
check "the cache's entries are whole or absent" entries_are_whole_or_absent
check "apt's indexes are fetched again after any trouble" indexes_are_fetched_again
if [ "$(id -u)" = 0 ]; then
	check 'setup finishes what a killed dpkg left' dpkg_is_killed
else
	skip 'setup finishes what a killed dpkg left' 'it needs root'
fi
finish
