# SPDX-License-Identifier: MIT
# shellcheck shell=bash

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
export ROOT
# The series of Debian's kernels that the board boots.
export BOARD_SERIES='6.1 6.12 6.18 7.3'

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit "${FAILURE_STATUS:-1}"
}

# select_architecture NAME: the guest's, with its names in Debian, its kernels, Linux and GCC.
select_architecture() {
	case $1 in
	arm64) set -- "$1" arm64 arm64 arm64 aarch64 ;;
	x86_64) set -- "$1" amd64 amd64 x86 x86_64 ;;
	ppc64le) set -- "$1" ppc64el powerpc64le powerpc powerpc64le ;;
	*) return 1 ;;
	esac
	export ARCHITECTURE=$1 DEBIAN_ARCH=$2 KERNEL_FLAVOUR=$3 KERNEL_ARCH=$4
	export CROSS=$5-linux-gnu-
}

select_architecture arm64
