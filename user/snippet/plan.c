// SPDX-License-Identifier: MIT
#include "snippet/plan.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "base/file.h"

/* Below 2 GiB, so that x86 code can have absolute addresses of its data. */
#define CODE_ADDRESS 0x60000000
#define AREA_ADDRESS 0x2000000000
/* The area, the stack and the scratch memory are this far apart, so that overruns fault. */
#define SPACING (64 * MIB)
#define RESERVED (4 * SPACING)
#define STACK_SIZE (2 * MIB)
#define SCRATCH_SIZE MIB

/* Enough to hide the loop's own branch, and few enough to stay in a cache of decoded code. */
#define LOOP_INSTRUCTIONS 100
#define DUPLICATES_MAX 1000000
#define COPIED_TEXT_MAX (512 * MIB)

static bool overlaps(u64 start, u64 size, u64 other, u64 other_size)
{
	return start < other ? other - start < size : start - other < other_size;
}

static bool is_free(const struct snippet *snippet, u64 address)
{
	vec_for_each(map, &snippet->maps) {
		if (overlaps(address, RESERVED, map->address, snippet->values.at[map->value].size))
			return false;
	}
	return !snippet->address || !overlaps(address, RESERVED, snippet->address, RESERVED);
}

static u64 find_room(const struct snippet *snippet, u64 address)
{
	while (!is_free(snippet, address))
		address += RESERVED;
	return address;
}

static struct memory_region add_memory(struct plan *plan, u64 address, u64 size, bool refill)
{
	struct memory_region region = { address, roundup(size, getpagesize()), plan->memory_size, 0,
					refill };

	plan->memory_size += region.size;
	return region;
}

/* Mappings of one value share its memory, as in llvm-exegesis. */
static void add_value(struct plan *plan, size_t index)
{
	const struct snippet *snippet = plan->snippet;
	struct memory_region region = add_memory(plan, 0, snippet->values.at[index].size, true);

	vec_for_each(map, &snippet->maps) {
		if (map->value != index)
			continue;
		region.address = map->address;
		region.line = map->line;
		vec_push(&plan->regions, region);
		region.refill = false;
	}
}

static void lay_out(struct plan *plan)
{
	const struct snippet *snippet = plan->snippet;

	plan->code = snippet->address ?: find_room(snippet, CODE_ADDRESS);
	plan->area = find_room(snippet, AREA_ADDRESS);
	for (size_t i = 0; i < snippet->values.count; i++)
		add_value(plan, i);
	/* The stack pointer starts in the middle, for snippets that only push or only pop. */
	plan->stack = plan->area + SPACING + STACK_SIZE / 2;
	vec_push(&plan->regions, add_memory(plan, plan->area + SPACING, STACK_SIZE, false));
	if (snippet->live_in[BANK_GENERAL] & BIT(snippet->harness->scratch_pointer)) {
		plan->scratch = plan->area + 2 * SPACING;
		vec_push(&plan->regions, add_memory(plan, plan->scratch, SCRATCH_SIZE, true));
	}
}

static int fill_memory(struct plan *plan, struct error *err)
{
	u8 *copy, *at;

	plan->memory_fd = memfd_create("snippet", MFD_CLOEXEC);
	if (plan->memory_fd < 0 || ftruncate(plan->memory_fd, 2 * plan->memory_size))
		return fail(err, "cannot make its memory: %m");
	copy = mmap(NULL, plan->memory_size, PROT_WRITE, MAP_SHARED, plan->memory_fd,
		    plan->memory_size);
	if (copy == MAP_FAILED)
		return fail(err, "cannot make its memory: %m");
	at = copy;
	vec_for_each(value, &plan->snippet->values) {
		for (u64 i = 0; i < value->size; i += value->pattern.count)
			memcpy(at + i, value->pattern.at,
			       min(value->pattern.count, value->size - i));
		at += roundup(value->size, getpagesize());
	}
	munmap(copy, plan->memory_size);
	return 0;
}

/* If the snippet leaves no register free, it is duplicated instead of looped. */
static void choose_loop_register(struct plan *plan)
{
	const struct snippet *snippet = plan->snippet;
	unsigned int first = snippet->harness->loop_register;

	plan->loop_register = snippet->loop_register;
	if (plan->loop_register < 0)
		plan->loop_register = expansion_take(&plan->expansion, BANK_GENERAL, first);
	if (plan->loop_register < 0)
		plan->loop_register = expansion_spare(&plan->expansion, first);
	if (plan->loop_register >= 0)
		plan->expansion.taken[BANK_GENERAL] |= BIT(plan->loop_register);
}

/* The short, long and check runs hold 4 * copies in all. Each line also carries the name. */
static int check_text(const struct plan *plan, struct error *err)
{
	const struct snippet *snippet = plan->snippet;
	u64 size = 0;

	vec_for_each(line, &snippet->body)
		size += strlen(line->text) + strlen(snippet->name);
	if (4 * plan->copies * size <= COPIED_TEXT_MAX)
		return 0;
	return fail(
		err,
		"%s: its copies are over %zu MiB of text: lower --min-instructions, or move lines to the set-up",
		snippet->name, COPIED_TEXT_MAX / MIB);
}

int plan_make(struct plan *plan, const struct snippet *snippet, bool loop, bool independent,
	      struct error *err)
{
	*plan = (struct plan){
		snippet, .copies = 1, .iterations = 1, .loop_register = -1, .memory_fd = -1,
	};
	expansion_survey(&plan->expansion, snippet);
	lay_out(plan);
	if (loop)
		choose_loop_register(plan);
	if (expansion_assign(&plan->expansion, independent, err) || fill_memory(plan, err))
		return fail_in(err, "%s", snippet->name);
	return check_text(plan, err);
}

/* Both runs have the same number of iterations, so their difference cancels the loop's cost. */
int plan_repeat(struct plan *plan, u64 instructions, u64 least, struct error *err)
{
	u64 straight = plan->loop_register < 0 ? least : min(least, LOOP_INSTRUCTIONS);

	if (straight > DUPLICATES_MAX)
		return fail(
			err,
			"at most %d instructions are duplicated: use --repetition loop, with a register to count it",
			DUPLICATES_MAX);
	plan->copies = roundup(howmany(straight, instructions), plan->expansion.groups);
	plan->iterations = howmany(least, plan->copies * instructions);
	return check_text(plan, err);
}

void plan_free(struct plan *plan)
{
	expansion_free(&plan->expansion);
	vec_free(&plan->regions);
	fd_close(plan->memory_fd);
}
