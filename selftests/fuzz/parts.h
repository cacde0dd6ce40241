/* SPDX-License-Identifier: MIT */
/* A fuzzer's input is parts between separators, so that one can grow and leave the rest whole. */
#ifndef FUZZ_PARTS_H
#define FUZZ_PARTS_H

#include "base/types.h"

#define PART_SEPARATOR "\n8<\n"

struct part {
	const u8 *data;
	size_t size;
};

/* Takes the next part off @rest. After the last they are empty. */
struct part part_next(struct part *rest);
/* Takes @size bytes off @part. Those that it lacks are zero. */
void part_take(struct part *part, void *to, size_t size);

#define part_take_as(part, type)                          \
	({                                                \
		type value_;                              \
                                                          \
		part_take(part, &value_, sizeof(value_)); \
		value_;                                   \
	})

/* Begins a part that stands for a record of a capture. With a type of zero, the rest is bare. */
struct record_case {
	u16 type;
	u8 fixed_size, time;
};

#endif
