// SPDX-License-Identifier: MIT
/* TRACETOOL_VIEW_BLOCKS. The first call decodes the whole trace. */
#include "analysis/profile/profile.h"
#include "library/reader.h"

/* A profile does not record address spaces, so each mapping gets a space of its own. */
struct lone_mapping {
	const struct mapping *mapping;
	const struct tracetool_trace_space *space;
};

struct block_list {
	bool built;
	struct profile profile;
	struct losses losses;
	enum gap_reason next_reason;
	size_t next_range;
	struct table mappings;
	struct arena arena;
	struct tracetool_trace_block block;
	struct tracetool_trace_gap gap;
};

static const struct tracetool_trace_space *space_of(struct tracetool_trace_reader *reader,
						    const struct mapping *mapping)
{
	struct block_list *list = reader->state;
	struct lone_mapping *lone = table_get(&list->mappings, &mapping);

	if (!lone->space)
		lone->space = trace_space(reader, space_map(&list->arena, NULL, mapping), NULL);
	return lone->space;
}

static struct tracetool_trace_gap sum_of(enum gap_reason reason, const struct loss *loss)
{
	const struct loss_place *worst = loss_worst_place(loss);
	struct tracetool_trace_gap gap = trace_gap(reason);

	gap.count = loss->count;
	gap.bytes = loss->bytes;
	gap.instructions = loss->instructions;
	gap.address = worst ? worst->lowest : 0;
	gap.image = worst && worst->image ? worst->image->name : NULL;
	return gap;
}

static bool next_gap(struct tracetool_trace_reader *reader)
{
	struct block_list *list = reader->state;

	while (list->next_reason < GAP_REASON_COUNT) {
		enum gap_reason reason = list->next_reason++;

		if (list->losses.by_reason[reason].count) {
			list->gap = sum_of(reason, &list->losses.by_reason[reason]);
			reader->item.gap = &list->gap;
			return true;
		}
	}
	return false;
}

static bool next_block(struct tracetool_trace_reader *reader)
{
	struct block_list *list = reader->state;
	struct range_count range;

	if (!profile_next_block(&list->profile, &list->next_range, &range))
		return false;
	list->block = (struct tracetool_trace_block){ .start = range.start,
						      .end = range.end,
						      .space = space_of(reader, range.mapping),
						      .image = range.mapping->image->name,
						      .instructions = range.instructions,
						      .executed = range.executed,
						      .taken = range.taken };
	reader->item.block = &list->block;
	return true;
}

static int next(struct tracetool_trace_reader *reader, struct error *err)
{
	struct block_list *list = reader->state;

	if (!list->built && profile_build(&list->profile, &list->losses, reader->input,
					  &reader->settings.decode, err))
		return -1;
	list->built = true;
	reader->decoded = list->profile.instructions;
	return next_gap(reader) || next_block(reader);
}

static void *list_open(__maybe_unused struct tracetool_trace_reader *reader)
{
	struct block_list *list = xnew(struct block_list);

	list->profile.as_traced = true;
	list->mappings = TABLE(struct lone_mapping, mapping);
	return list;
}

static void list_close(void *state)
{
	struct block_list *list = state;

	profile_free(&list->profile);
	losses_free(&list->losses);
	table_clear(&list->mappings);
	arena_free(&list->arena);
	free(list);
}

const struct trace_view block_view = { list_open, next, list_close };
