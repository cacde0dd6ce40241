// SPDX-License-Identifier: MIT
#include "analysis/stacks/stack_functions.h"

#include <fnmatch.h>

#include "analysis/profile/functions.h"

#define PLACES_SIZE (BIT(PLACE_BITS) * sizeof(struct place))

struct entry_point {
	const struct image *image;
	bool read, found;
	u64 offset;
};

static enum function_role role_of(const char *name)
{
	static const struct {
		const char *pattern;
		enum function_role role;
	} roles[] = {
		{ "*@plt", ROLE_STUB },
		{ ".iplt", ROLE_STUB },
		{ "__*_veneer", ROLE_STUB },
		{ "__*_from_arm", ROLE_STUB },
		{ "__*_from_thumb", ROLE_STUB },
		{ ".plt", ROLE_PLT_HEAD },
		{ "*setjmp", ROLE_SETJMP },
		{ "getcontext", ROLE_SETJMP },
		{ "*longjmp*", ROLE_SWITCH },
		{ "setcontext", ROLE_SWITCH },
		{ "swapcontext", ROLE_SWITCH },
		{ "runtime.mcall", ROLE_GO_MCALL },
		{ "runtime.morestack", ROLE_GO_MORESTACK },
		{ "runtime.morestack.abi0", ROLE_GO_MORESTACK },
		{ "runtime.recovery", ROLE_GO_RECOVERY },
		{ "runtime.goschedImpl", ROLE_GO_PREEMPTS },
		{ "runtime.preemptPark", ROLE_GO_PREEMPTS },
		{ "tracetool_swap", ROLE_SWAP },
		{ "tracetool_swap.*", ROLE_SWAP },
		{ "__schedule", ROLE_SCHEDULE },
		{ "ret_from_fork", ROLE_NEW_THREAD },
		{ "__handle_irq_event_percpu", ROLE_IRQS },
		{ "handle_percpu_devid_irq", ROLE_ONE_IRQ },
		{ "handle_percpu_devid_fasteoi_nmi", ROLE_ONE_IRQ },
		{ "handle_fasteoi_nmi", ROLE_ONE_IRQ },
		{ "handle_softirqs*", ROLE_SOFTIRQS },
		{ "__do_softirq", ROLE_SOFTIRQS },
		{ "_Unwind_Resume", ROLE_UNWINDS_ON },
		{ "__cxa_end_cleanup", ROLE_UNWINDS_ON },
	};

	for (size_t i = 0; i < ARRAY_SIZE(roles); i++)
		if (!fnmatch(roles[i].pattern, name, 0))
			return roles[i].role;
	return ROLE_PLAIN;
}

void stack_functions_init(struct stack_functions *stack_functions)
{
	*stack_functions =
		(struct stack_functions){ .table = TABLE(struct stack_function, start),
					  .entry_points = TABLE(struct entry_point, image),
					  .binaries = TABLE(struct binary, image),
					  .nowhere = image_new(UNKNOWN_NAME),
					  .recent = huge_alloc(PLACES_SIZE) };
}

void stack_functions_free(struct stack_functions *stack_functions)
{
	struct stack_function *function;

	table_for_each(function, &stack_functions->table)
		durations_free(&function->durations);
	table_clear(&stack_functions->table);
	table_clear(&stack_functions->entry_points);
	binaries_free(&stack_functions->binaries);
	image_free(stack_functions->nowhere);
	huge_free(stack_functions->recent, PLACES_SIZE);
}

struct stack_function *stack_functions_get(struct stack_functions *stack_functions,
					   const struct image *image, u64 offset, u64 runtime)
{
	const struct symbol *symbol = symbols_find(image, offset);
	u64 start = symbol ? symbol->start : offset;
	struct stack_function *function =
		table_get(&stack_functions->table,
			  &(struct stack_function){ .image = image, .start = start });

	if (!function->whole) {
		function->whole = function;
		function->symbol = symbol;
		function->runtime = runtime - (offset - start);
		function->role = symbol ? role_of(symbol_name(symbol)) : ROLE_PLAIN;
		function->watched =
			stack_functions->watched &&
			stack_function_matches(stack_functions, function, stack_functions->watched);
	}
	return function;
}

bool stack_function_matches(struct stack_functions *stack_functions,
			    const struct stack_function *function, const char *name)
{
	struct function flat =
		function_make(binaries_get(&stack_functions->binaries, function->image),
			      function->symbol, function->start, function->runtime);

	flat.end = max(flat.end, flat.start + 1);
	return function_matches(&flat, name);
}

bool stack_functions_is_entry_point(struct stack_functions *stack_functions,
				    const struct image *image, u64 offset)
{
	struct entry_point *entry = table_get(&stack_functions->entry_points, &image);
	struct elf_layout layout;
	struct error not_elf;

	if (!entry->read && !elf_layout_read(&layout, image, &not_elf)) {
		entry->found = layout.entry &&
			       elf_layout_offset(&layout, layout.entry & ~THUMB, &entry->offset);
		elf_layout_free(&layout);
	}
	entry->read = true;
	return entry->found && entry->offset == offset;
}

void place_fill(struct stack_functions *stack_functions, struct place *place,
		const struct code *code, u64 address)
{
	struct location location;

	*place = (struct place){ .spaces = { code->spaces[0], code->spaces[1] },
				 .address = address,
				 .low = address,
				 .high = address + 1,
				 .image = stack_functions->nowhere };
	location = code_locate(code, address, &place->high);
	if (!location.image)
		return;
	place->image = location.image;
	place->bias = address - location.offset;
	place->low -= min(location.offset - (location.symbol ? location.symbol->start :
							       symbols_end_before(place->image,
										  location.offset)),
			  address - code_visible_start(code, address));
	if (location.symbol)
		place_function(stack_functions, place);
}

void place_find_function(struct stack_functions *stack_functions, struct place *place)
{
	struct stack_function key;

	key.image = place->image;
	key.start = place->address - place->bias;
	place->function = table_find(&stack_functions->table, &key);
}
