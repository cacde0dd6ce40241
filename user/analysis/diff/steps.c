// SPDX-License-Identifier: MIT
#include "analysis/diff/steps.h"

#include <xxhash.h>

#include "image/elf.h"

/* Beyond this, a new path is stored step by step. */
#define MEMBERS_MAX (8 * MIB)
#define PAGE_SIZE (4 * KIB)

struct image_build {
	const struct image *image;
	struct build *build;
	bool floats; /* only the low bits of its offsets are the same in every run */
};

struct sequence_number {
	u64 hash;
	u32 number;
};

struct step_table *step_table_new(void)
{
	struct step_table *table = xnew(struct step_table);

	table->images = TABLE(struct image_build, image);
	table->builds = TABLE(struct build, hash);
	table->sites = TABLE(struct site, offset);
	table->steps = TABLE(struct path_step, instructions);
	table->numbers = TABLE(struct sequence_number, hash);
	vec_push(&table->sequences, (struct sequence){ 0 });
	return table;
}

void step_table_free(struct step_table *table)
{
	table_clear(&table->images);
	table_clear(&table->builds);
	table_clear(&table->sites);
	table_clear(&table->steps);
	table_clear(&table->numbers);
	vec_free(&table->sequences);
	vec_free(&table->members);
	free(table);
}

/* Generated code is known by its function's name, and a file without a build ID by its contents. */
static u64 hash_of(const struct image *image)
{
	const struct symbol *symbol = image->generated ? symbols_find(image, 0) : NULL;
	const char *name = symbol ? symbol_name(symbol) : image->name;
	struct build_id id = image->generated ? (struct build_id){ 0 } : image_build_id(image);
	u64 hash = 0;

	if (id.size)
		return XXH3_64bits(id.bytes, id.size);
	if (image->generated || !image->data)
		return XXH3_64bits(name, strlen(name));
	for (u64 at = 0; at < image->size;) {
		struct hole hole = image_next_hole(image, at);

		hash = XXH3_64bits_withSeed(image->data + at, min(hole.start, image->size) - at,
					    hash);
		at = hole.end;
	}
	return hash;
}

static const struct image_build *build_of(struct step_table *table, int run,
					  const struct image *image)
{
	struct image_build *known = table_get(&table->images, &image);

	if (!known->build) {
		known->build = table_get(&table->builds, &(u64){ hash_of(image) });
		known->build->images[run] = image;
		known->floats = image->generated && !symbols_find(image, 0);
	}
	return known;
}

/* Numbers the members from @first on, and drops them if they already have a number. */
static u32 number_members(struct step_table *table, u32 first)
{
	struct sequence sequence = { first, .count = table->members.count - first };
	const struct path_step **members = &table->members.at[first];
	size_t size = sequence.count * sizeof(*members);
	struct sequence_number *known =
		table_get(&table->numbers, &(u64){ XXH3_64bits(members, size) });
	const struct sequence *old = &table->sequences.at[known->number];

	if (old->count == sequence.count &&
	    !memcmp(&table->members.at[old->first], members, size)) {
		table->members.count = first;
		return known->number;
	}
	for (u32 i = 0; i < sequence.count; i++) {
		sequence.instructions += members[i]->instructions;
		sequence.descent += members[i]->descent;
		sequence.shallowest = min(sequence.shallowest, sequence.descent);
	}
	vec_push(&table->sequences, sequence);
	return known->number = table->sequences.count - 1;
}

static const struct site *site_of(struct step_table *table, int run, const struct block *block)
{
	const struct mapping *mapping = code_mapping(block->code, block_last(block), NULL);
	const struct image_build *known = build_of(table, run, mapping->image);
	u64 offset = mapping_offset(mapping, block_last(block));
	struct site *site =
		table_get(&table->sites,
			  &(struct site){ known->build,
					  .offset = known->floats ? offset % PAGE_SIZE : offset });
	u64 back = block_last(block) - (block_successor(block, true) & ~THUMB);

	if (!site->image) {
		site->image = mapping->image;
		site->loop_start = block->conditional && !block->indirect && back <= site->offset ?
					   site->offset - back :
					   UINT64_MAX;
	}
	return site;
}

static const struct path_step *find_step(struct step_table *table, int run,
					 const struct block *block, bool taken)
{
	const struct site *site = site_of(table, run, block);
	u64 before = block_last(block) - block_start(block);
	struct path_step *step = table_get(
		&table->steps, &(struct path_step){ site, site->offset - min(site->offset, before),
						    taken, .instructions = block->instructions });

	if (!step->alone) {
		step->descent = taken * ((block->kind == INSN_CALL) - (block->kind == INSN_RETURN));
		vec_push(&table->members, step);
		step->alone = number_members(table, table->members.count - 1);
	}
	return step;
}

const struct path_step *step_table_step(struct step_table *table, int run,
					const struct block *block, bool taken)
{
	struct recent_step *recent = &table->recent[mix(block->pc + taken, RECENT_STEP_BITS)];
	struct recent_step key = { { block->code->spaces[0], block->code->spaces[1] },
				   block->pc,
				   block->size,
				   taken,
				   NULL };

	if (!recent->step || memcmp(recent, &key, offsetof(struct recent_step, step)) != 0) {
		key.step = find_step(table, run, block, taken && block->branch);
		*recent = key;
	}
	return recent->step;
}

u32 step_table_path(struct step_table *table, int run, const struct path *path)
{
	const struct path_step *steps[PATH_BLOCKS_MAX];
	u32 count = 0;

	if (table->members.count > MEMBERS_MAX)
		return 0;
	for (u32 i = 0; i < path->run_count; i++) {
		struct block_run blocks = path->runs[i];

		do {
			if (!blocks.block->waypoint)
				return 0;
			steps[count++] =
				step_table_step(table, run, blocks.block, blocks.atoms & 1);
		} while (block_run_advance(&blocks));
	}
	vec_append(&table->members, steps, count);
	return number_members(table, table->members.count - count);
}
