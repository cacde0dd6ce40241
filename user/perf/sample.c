// SPDX-License-Identifier: MIT
#include "perf/sample.h"

struct fields {
	const u8 *at;
	size_t left; /* in words */
	bool overrun;
};

static const u8 *skip(struct fields *fields, u64 words)
{
	const u8 *start = fields->at;

	fields->overrun |= words > fields->left;
	if (fields->overrun)
		return NULL;
	fields->at += words * sizeof(u64);
	fields->left -= words;
	return start;
}

static u64 take(struct fields *fields, u64 present, u64 otherwise)
{
	const u8 *field = present ? skip(fields, 1) : NULL;

	return field ? load_le64(field) : otherwise;
}

static unsigned int time_words(u64 format)
{
	return !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
	       !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

static unsigned int count_words(u64 format)
{
	return 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
}

static void take_counts(struct fields *fields, u64 format, struct perf_sample *sample)
{
	u64 events = take(fields, format & PERF_FORMAT_GROUP, 1);

	sample->counts =
		skip(fields, time_words(format) + min(events, UINT32_MAX) * count_words(format));
	sample->count_number = sample->counts && format & PERF_FORMAT_ID ? events : 0;
}

/* In a group the times precede the counts. For a single event they are between count and ID. */
struct perf_count perf_sample_count(const struct perf_event_attr *attr,
				    const struct perf_sample *sample, size_t index)
{
	u64 format = attr->read_format;
	const u8 *first = sample->counts + index * count_words(format) * sizeof(u64);
	const u8 *id = first + (time_words(format) + 1) * sizeof(u64);

	return (struct perf_count){
		load_le64(id), load_le64(format & PERF_FORMAT_GROUP ? id - sizeof(u64) : first)
	};
}

static u64 chain_entry(const struct perf_sample *sample, size_t index)
{
	return load_le64(sample->chain + index * sizeof(u64));
}

static void take_chain(struct fields *fields, struct perf_sample *sample)
{
	u64 length = take(fields, true, 0);

	sample->chain = skip(fields, length);
	if (!sample->chain)
		return;
	sample->chain_length = length;
	if (length >= 2 && chain_entry(sample, length - 2) == PERF_CONTEXT_USER_DEFERRED)
		sample->cookie = chain_entry(sample, length - 1);
}

static void take_branches(struct fields *fields, u64 type, struct perf_sample *sample)
{
	const unsigned int each = sizeof(struct perf_branch_entry) / sizeof(u64) +
				  !!(type & PERF_SAMPLE_BRANCH_COUNTERS);
	u64 count = take(fields, true, 0);

	/* For an event that got no stack at all, the kernel writes no index. */
	take(fields, type & PERF_SAMPLE_BRANCH_HW_INDEX && (count || fields->left), 0);
	sample->branches = skip(fields, min(count, UINT32_MAX) * each);
	sample->branch_count = sample->branches ? count : 0;
}

/* Vector registers, and then predicates, each have a number and a width. */
static void skip_vectors(struct fields *fields)
{
	u64 words = 0;

	for (int i = 0; i < 2; i++) {
		u64 number = (u16)take(fields, true, 0);

		words += number * (u16)take(fields, true, 0);
	}
	skip(fields, words);
}

static void take_registers(struct fields *fields, u64 mask, struct perf_sample *sample)
{
	u64 abi = take(fields, true, 0);
	const u8 *registers = skip(fields, abi ? __builtin_popcountll(mask) : 0);

	if (abi & PERF_SAMPLE_REGS_ABI_64)
		sample->registers = registers;
	if (abi & PERF_SAMPLE_REGS_ABI_SIMD)
		skip_vectors(fields);
}

/* The room for the copy is followed by how much of it was filled. */
static void take_stack(struct fields *fields, struct perf_sample *sample)
{
	u64 room = take(fields, true, 0), filled;

	sample->stack = skip(fields, room / sizeof(u64));
	filled = take(fields, room, 0);
	sample->stack_size = min(filled, room - room % sizeof(u64));
}

/* The fields after the call chain. Those that nothing needs are left unread. */
static void take_rest(struct fields *fields, const struct perf_event_attr *attr,
		      struct perf_sample *sample)
{
	u64 type = attr->sample_type;
	bool unwinds = type & PERF_SAMPLE_STACK_USER && !perf_sample_has_user_frames(sample);
	bool has_link = sample->chain_length && attr->sample_regs_user & PERF_REGS_LINK;
	bool registers = type & PERF_SAMPLE_REGS_USER && (unwinds || has_link);

	if (!registers && !(type & PERF_SAMPLE_BRANCH_STACK))
		return;
	/* Raw data has its size, and its first bytes, in one word. */
	skip(fields, ((u64)(u32)take(fields, type & PERF_SAMPLE_RAW, 0) + 3) / sizeof(u64));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(fields, attr->branch_sample_type, sample);
	sample->cut_short = fields->overrun;
	if (registers)
		take_registers(fields, attr->sample_regs_user, sample);
	if (has_link)
		perf_sample_register(attr, sample, PERF_REG_LINK, &sample->link);
	if (registers && unwinds) {
		take_stack(fields, sample);
		sample->cut_short = fields->overrun;
	}
}

bool perf_sample_parse(const struct perf_event_attr *attr, const u8 *body, size_t size,
		       struct perf_sample *sample)
{
	struct fields fields = { .at = body, .left = size / sizeof(u64) };
	u64 type = attr->sample_type, ids;

	*sample = (struct perf_sample){ 0 };
	take(&fields, type & PERF_SAMPLE_IDENTIFIER, 0);
	sample->address = take(&fields, type & PERF_SAMPLE_IP, 0);
	ids = take(&fields, type & PERF_SAMPLE_TID, UINT64_MAX);
	sample->pid = (s32)ids;
	sample->tid = (s32)(ids >> 32);
	sample->time = take(&fields, type & PERF_SAMPLE_TIME, 0);
	take(&fields, type & PERF_SAMPLE_ADDR, 0);
	take(&fields, type & PERF_SAMPLE_ID, 0);
	take(&fields, type & PERF_SAMPLE_STREAM_ID, 0);
	sample->cpu = (s32)take(&fields, type & PERF_SAMPLE_CPU, UINT64_MAX);
	sample->period =
		take(&fields, type & PERF_SAMPLE_PERIOD, attr->freq ? 0 : attr->sample_period);
	if (type & PERF_SAMPLE_READ)
		take_counts(&fields, attr->read_format, sample);
	if (type & PERF_SAMPLE_CALLCHAIN)
		take_chain(&fields, sample);
	if (fields.overrun)
		return false;
	take_rest(&fields, attr, sample);
	sample->size = fields.at - body;
	return true;
}

bool perf_sample_register(const struct perf_event_attr *attr, const struct perf_sample *sample,
			  unsigned int number, u64 *value)
{
	size_t index = __builtin_popcountll(attr->sample_regs_user & (BIT(number) - 1));

	if (!sample->registers || !(attr->sample_regs_user & BIT(number)))
		return false;
	*value = load_le64(sample->registers + index * sizeof(u64));
	return true;
}

size_t perf_sample_user_marker(const struct perf_sample *sample)
{
	size_t index = 0;

	while (index < sample->chain_length && chain_entry(sample, index) != PERF_CONTEXT_USER)
		index++;
	return index;
}

/*
 * On PowerPC, user space's third entry is where the sampled function may yet save its link
 * register. It is left out later by its place, so it has to stay even if it is zero.
 */
static bool is_save_slot(const struct perf_sample *sample, size_t index)
{
	return index >= 3 && index + 1 < sample->chain_length &&
	       chain_entry(sample, index - 3) == PERF_CONTEXT_USER;
}

/*
 * Context markers start the kernel frames and the user frames. The entry after a marker is the
 * interrupted address, and not a return address. The first of those is the sample itself.
 */
size_t perf_sample_callers(const struct perf_sample *sample, u64 callers[PERF_CALLERS_MAX])
{
	bool first = true, interrupted = false;
	size_t count = 0;

	for (size_t i = 0; i < sample->chain_length && count < PERF_CALLERS_MAX; i++) {
		u64 entry = chain_entry(sample, i);

		/* The next entry is the cookie of a later record, and not an address. */
		if (entry == PERF_CONTEXT_USER_DEFERRED)
			break;
		if (entry >= PERF_CONTEXT_MAX) {
			interrupted = true;
			continue;
		}
		/*
		 * Skip the sample's own entry. Compare only bit 63, since a precise sample's
		 * address differs.
		 */
		if ((entry || is_save_slot(sample, i)) &&
		    !(first && !((entry ^ sample->address) & BIT(63))))
			callers[count++] = entry + interrupted;
		first = interrupted = false;
	}
	return count;
}
