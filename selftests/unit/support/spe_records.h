/* SPDX-License-Identifier: MIT */
/* SPE packets as string literals, written from the architecture's definition. */
#ifndef SUPPORT_SPE_RECORDS_H
#define SUPPORT_SPE_RECORDS_H

/* Each argument is one byte. The address is 0x10000 plus that, at EL0. */
#define SPE_PC(low) "\xb0" low "\x00\x01\x00\x00\x00\x00\x80"
#define SPE_LOAD "\x49\x00\x42\x0e"
#define SPE_AT(time) "\x71" time "\x00\x00\x00\x00\x00\x00\x00"
#define SPE_THREAD(tid) "\x65" tid "\x00\x00\x00"
#define SPE_END "\x01"
/* It has 22 bytes. */
#define SPE_RECORD(low, time) SPE_PC(low) SPE_LOAD SPE_AT(time)

/* Gives two arguments. */
#define BYTES(text) (const u8 *)(text), sizeof(text) - 1

#endif
