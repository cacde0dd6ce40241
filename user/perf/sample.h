/* SPDX-License-Identifier: MIT */
/* PERF_RECORD_SAMPLE, as the kernel writes it to a ring and perf copies it to a file. */
#ifndef PERF_SAMPLE_H
#define PERF_SAMPLE_H

#include "perf/abi.h"

/* The outer frames of a deeper chain are dropped. The kernel's own limit is 127 by default. */
#define PERF_CALLERS_MAX 1024

/* AArch64's link register, among an event's user registers. */
#define PERF_REG_LINK 30
#define PERF_REGS_LINK BIT(PERF_REG_LINK)

/* A field that the record lacks is zero, or -1 for an ID. */
struct perf_sample {
	u64 address, time, period;
	s32 pid, tid, cpu;
	const u8 *counts, *chain; /* in the record */
	size_t count_number, chain_length;
	const u8 *branches;  /* in the record, as are the next two */
	const u8 *registers; /* of a 64-bit thread in user space: those that the event asks for */
	const u8 *stack;     /* a copy, from its stack pointer up */
	size_t branch_count, stack_size;
	bool cut_short; /* the record ends inside one of those three, which is left out */
	u64 cookie;	/* of the later record that has the chain's user frames */
	u64 link;	/* the user register that PERF_REGS_LINK asks for */
	size_t size;	/* how much of the record holds all of these */
};

/* An event's total so far. */
struct perf_count {
	u64 id, value;
};

/* @body follows the header. False if it is too short for what @attr says that it holds. */
bool perf_sample_parse(const struct perf_event_attr *attr, const u8 *body, size_t size,
		       struct perf_sample *sample);
/* Returns counter value @index, of the sample's @count_number. Values without IDs are left out. */
struct perf_count perf_sample_count(const struct perf_event_attr *attr,
				    const struct perf_sample *sample, size_t index);
/* Gets the user register that has perf's @number. False if the sample lacks it. */
bool perf_sample_register(const struct perf_event_attr *attr, const struct perf_sample *sample,
			  unsigned int number, u64 *value);
/* The index at which the chain's part for user space begins, or else the chain's length. */
size_t perf_sample_user_marker(const struct perf_sample *sample);

static inline bool perf_sample_has_user_frames(const struct perf_sample *sample)
{
	return perf_sample_user_marker(sample) < sample->chain_length;
}

/* The chain's return addresses, innermost first. Returns how many. */
size_t perf_sample_callers(const struct perf_sample *sample, u64 callers[PERF_CALLERS_MAX]);

#endif
