# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Debian 13's versions of the programs that read what we write, whatever the host's release is.

debian13_provide=$PWD/scripts/provide

# debian13 PROGRAM [ARGUMENT]...
debian13() {
	local tree multiarch suite=trixie packages

	case $1 in
	perf) suite=trixie-backports packages=(linux-perf) ;;
	llvm-*-22) packages=(bolt-22 llvm-22) ;;
	*) packages=(lcov libopencsd-bin) ;;
	esac
	tree=$("$debian13_provide" --host --suite $suite packages "${packages[@]}")/root/usr || return
	if [ "$1" != genhtml ]; then
		"$tree/bin/$1" "${@:2}"
		return
	fi
	# Perl's own path has the host's modules, which are for another version.
	multiarch=$(gcc -dumpmachine)
	PERL5LIB=$(printf '%s:' "$tree"/lib/{lcov,"$multiarch"/{perl5/5.40,perl/5.40,perl-base}} \
		"$tree"/share/{perl5,perl/5.40}) "$tree/bin/perl" "$tree/bin/$1" "${@:2}"
}
