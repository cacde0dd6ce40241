# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Each of these prints ETMv4 packets, of a program that is loaded at $base.

base=0x400000
address_bytes() { bytes $(($1 >> 2 & 127)) $(($1 >> 9 & 127)) $(($1 >> 16 & 255)) $(($1 >> 24)); }
address() { bytes 0x9a && address_bytes $((base + $1)); }
taken() { bytes 0xf7; }
not_taken() { bytes 0xf6; }
system_call() { bytes 0x06 0x05 && address "$1"; }

# A-sync, trace info, trace on, and an address with the context of AArch64 at EL0.
begin() {
	bytes 0 0 0 0 0 0 0 0 0 0 0 0x80 0x01 0 0x04 0x82
	address_bytes $((base + $1))
	bytes 0x30
}
