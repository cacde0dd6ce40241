# SPDX-License-Identifier: MIT
# shellcheck shell=bash

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
CROSS=aarch64-linux-gnu-
export ROOT CROSS

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit "${FAILURE_STATUS:-1}"
}
