// SPDX-License-Identifier: MIT
#include "format/record.h"

#include <xxhash.h>

#include "base/memory.h"

struct record *record_copy(const struct record *record)
{
	struct record *copy =
		xrealloc(NULL, 1, sizeof(*copy) + record->fixed_size + record->tail_size);
	u8 *fixed = (u8 *)(copy + 1), *tail = fixed + record->fixed_size;

	*copy = *record;
	if (record->fixed_size)
		copy->fixed = memcpy(fixed, record->fixed, record->fixed_size);
	if (record->tail_size)
		copy->tail = memcpy(tail, record->tail, record->tail_size);
	return copy;
}

struct record record_of(const struct ttr_header *header, const u8 *body)
{
	return (struct record){
		.type = header->type,
		.time = header->time,
		.fixed = body,
		.fixed_size = header->fixed_size,
		.tail = body + header->fixed_size,
		.tail_size = header->size - sizeof(*header) - header->fixed_size,
	};
}

struct ttr_header record_bare_header(const struct record *record)
{
	return (struct ttr_header){
		.size = sizeof(struct ttr_header) + record->fixed_size + record->tail_size,
		.type = record->type,
		.fixed_size = record->fixed_size,
		.time = record->time,
	};
}

/*
 * Each part's hash seeds the next, so the parts need not be adjacent in memory. The first seed is
 * the offset, which catches a whole record that was dropped, repeated or moved.
 */
struct ttr_header record_header(const struct record *record, u64 offset)
{
	struct ttr_header header = record_bare_header(record);
	size_t skip = sizeof(header.checksum);
	u64 hash = XXH3_64bits_withSeed((u8 *)&header + skip, sizeof(header) - skip, offset);

	hash = XXH3_64bits_withSeed(record->fixed, record->fixed_size, hash);
	header.checksum = XXH3_64bits_withSeed(record->tail, record->tail_size, hash);
	return header;
}

struct ttr_file_header record_file_header(u32 version)
{
	struct ttr_file_header header = { .magic = TTR_MAGIC, .version = version };

	header.checksum = XXH3_64bits(&header, offsetof(struct ttr_file_header, checksum));
	return header;
}

void record_read_fixed(const struct record *record, void *fixed, size_t size)
{
	memset(fixed, 0, size);
	memcpy(fixed, record->fixed, min(size, record->fixed_size));
}
