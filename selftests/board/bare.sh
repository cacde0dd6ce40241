# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Programs that run on the model with no kernel, for a fraction of a boot's cost.
. selftests/lib/tap.sh

qemu=$(scripts/provide qemu)/qemu-system-aarch64

# run TOPOLOGY STATEMENT...: assemble the statements between bare.S's set-up and its power-off.
run() {
	local cpu=cortex-a57

	[[ ! $1 =~ ^(ete|sysreg)$ ]] || cpu=max
	printf '%s\n' "${@:2}" >"$scratch/statements.S"
	aarch64-linux-gnu-gcc -nostdlib -static -Wl,-Ttext=0x40200000,--build-id=none -I"$scratch" \
		-o "$scratch/program" selftests/board/bare.S
	timeout 300 "$qemu" -M "virt,gic-version=3,coresight=$1" -cpu "$cpu" -smp 2 -accel tcg \
		-nodefaults -display none -nic none -kernel "$scratch/program"
}

# forbids NAME MESSAGE TOPOLOGY STATEMENT...
forbids() {
	check "$1" refuses 1 "^model violation: $2" run "${@:3}"
}
