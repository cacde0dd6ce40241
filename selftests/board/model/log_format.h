/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The execution log: LOG_MAGIC, then records in the host's byte order. The
 * records of one CPU, and those of one user thread, are in order of time.
 *
 * A LOG_TRACED record is followed by runs of consecutive instructions. A run is
 * two LEB128 numbers: the distance in instructions from the end of the run
 * before (from the record's address, for the first), zigzag-coded, and its length.
 */
#ifndef CORESIGHT_LOG_FORMAT_H
#define CORESIGHT_LOG_FORMAT_H

#include <stdint.h>

#define LOG_MAGIC "boardlog"
#define LOG_MAGIC_SIZE (sizeof(LOG_MAGIC) - 1)
#define LOG_INSN_SIZE 4
#define LOG_VARINT_MORE 0x80

enum log_kind {
	LOG_TRACED,
	LOG_UNTRACED, /* a stay in user space that the trace unit did not see */
	LOG_PART,     /* followed by the name of the part that begins here */
};

struct log_record {
	uint64_t address;
	uint64_t count;	     /* instructions when traced; otherwise translation blocks entered */
	uint32_t context_id; /* CONTEXTIDR_EL1, or CONTEXTIDR_EL2 under VHE */
	uint32_t size;	     /* of the runs that follow */
	uint16_t kind;
	uint16_t cpu;
	uint16_t trace_id;
	uint16_t el;
};

#endif
