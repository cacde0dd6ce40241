// SPDX-License-Identifier: MIT
#include "support/world.h"

#include <ctype.h>

#include "analysis/stacks/coroutines.h"
#include "output/export/folded.h"

#define A64_BL 0x94000000

u64 address_of(int function, int instruction)
{
	return BASE + 4 * (function * LENGTH + instruction);
}

void world_init(struct world *world)
{
	struct image *image;

	*world = (struct world){ .machine = machine_new(), .source.cpu = NO_CPU };
	image = machine_new_image(world->machine, "program");
	image_allocate(image, 4 * LENGTH * FUNCTIONS);
	for (int i = 0; i < FUNCTIONS; i++)
		symbols_add(image, (char[]){ 'a' + i, 0 }, 4 * LENGTH * i, image->size, true);
	world->mapping = (struct mapping){ BASE, BASE + image->size, 0, .image = image };
	world->track = (struct track){ .source = &world->source, .runner.tid = 1 };
	world->track.runner.code.spaces[0] =
		machine_map_fixed(world->machine, NULL, &world->mapping);
	world->kernel =
		(struct mapping){ KERNEL_BASE, KERNEL_BASE + image->size, 0, .image = image };
	world->track.runner.code.spaces[1] =
		machine_map_fixed(world->machine, NULL, &world->kernel);
	world->track.runner.code.aarch64 = true;
	stacks_init(&world->stacks, &world->clock, NULL);
}

static void send(struct world *world, struct event event)
{
	event.track = &world->track;
	stacks_add(&world->stacks, &event);
}

void run(struct world *world, int function, int instruction, enum insn_kind kind)
{
	struct block block = { .code = &world->track.runner.code,
			       .pc = address_of(function, instruction) +
				     (world->in_kernel ? KERNEL_BASE - BASE : 0),
			       .size = 4,
			       .instructions = 1,
			       .last_size = 4,
			       .kind = kind,
			       .sp_effect = world->sp_effect,
			       .branch = kind != INSN_NONE,
			       .indirect = kind != INSN_NONE };

	if (kind == INSN_CALL)
		memcpy((u8 *)world->mapping.image->data + address_of(function, instruction) - BASE,
		       &(u32){ A64_BL }, sizeof(u32));
	world->self[function]++;
	world->calls[function] += !instruction;
	world->sp_effect = SP_NONE;
	world->in_kernel = false;
	send(world, (struct event){ .kind = EVENT_RANGE, .block = &block, .taken = true });
}

void world_know_start(struct world *world)
{
	stacks_thread(&world->stacks, &world->track.runner)->coroutines->complete = true;
}

void world_finish(struct world *world)
{
	struct profile profile = { 0 };

	for (int i = 0; i < FUNCTIONS; i++)
		vec_push(&profile.ranges, (struct range_count){ .mapping = &world->mapping,
								.start = address_of(i, 0),
								.end = address_of(i, 1),
								.instructions = 1,
								.executed = world->self[i] });
	stacks_end(&world->stacks);
	functions_from_profile(&world->functions, &profile);
	vec_for_each(function, &world->functions.list)
		function->calls = world->calls[function->start / (4 * LENGTH)];
	calls_finish(&world->stacks.calls, &world->functions);
	profile_free(&profile);
}

void world_free(struct world *world)
{
	stacks_free(&world->stacks);
	functions_free(&world->functions);
	machine_free(world->machine);
}

const struct stack_function *stack_function_of(struct world *world, int function)
{
	return stack_functions_get(&world->stacks.calls.stack_functions, world->mapping.image,
				   4 * LENGTH * function, 0);
}

/* Gives the address after it. */
static u64 play_instruction(struct world *world, const char *at)
{
	static const enum insn_kind kinds[128] = { ['>'] = INSN_CALL,
						   ['<'] = INSN_RETURN,
						   ['^'] = INSN_JUMP,
						   ['~'] = INSN_EXCEPTION_RETURN };
	int function;

	if (!isalpha(*at))
		world->sp_effect = *at++ == '=' ? SP_LOAD : SP_RESTORE;
	world->in_kernel = isupper(*at);
	function = tolower(*at) - 'a';
	run(world, function, at[1] - '0', kinds[(u8)at[2]]);
	return address_of(function, at[1] - '0' + 1);
}

static void switch_thread(struct world *world, const char *at)
{
	struct runner *runner = &world->track.runner;

	if (*at == '&') {
		machine_fork(world->machine, runner->tid, runner->tid, 0, 0);
		runner->thread =
			machine_view(world->machine, runner->tid, machine_epoch(world->machine))
				.thread;
	} else {
		runner->tid = at[1] - '0';
	}
	send(world, (struct event){ .kind = EVENT_CONTEXT });
}

static void know_kernel(struct world *world)
{
	struct stack_functions *functions = &world->stacks.calls.stack_functions;
	const struct image *image = world->mapping.image;

	world->source.follows = true;
	stack_functions_get(functions, image, address_of('y' - 'a', 0) - BASE, 0)->role = ROLE_SWAP;
	stack_functions_get(functions, image, address_of('z' - 'a', 0) - BASE, 0)->role =
		ROLE_SCHEDULE;
}

void play(struct world *world, const char *script)
{
	u64 next = 0;

	for (const char *at = script; *at; at += strcspn(at, " "), at += strspn(at, " ")) {
		const struct gap gap = { .reason = *at == '%' ? GAP_SWAP : GAP_OVERFLOW };

		if (*at == '!' && isalpha(at[1]))
			next = address_of(at[1] - 'a', at[2] - '0');
		if (*at == '!')
			send(world, (struct event){ .kind = EVENT_EXCEPTION, .value = next });
		else if (*at == '|' || *at == '?')
			send(world, (struct event){ .kind = *at == '|' ? EVENT_STOP : EVENT_GAP,
						    .gap = &gap });
		else if (*at == '#' || *at == '%')
			stacks_add(&world->stacks,
				   &(struct event){ .kind = EVENT_GAP, .gap = &gap });
		else if (*at == '@' || *at == '&')
			switch_thread(world, at);
		else if (*at == '$')
			world_know_start(world);
		else if (*at == '*')
			world->source.filtered = true;
		else if (*at == '+')
			know_kernel(world);
		else if (*at == '[' || *at == ']')
			world->track.outside = *at == ']';
		else if (*at == '-')
			world->track.losses++;
		else
			next = play_instruction(world, at);
	}
}

const char *outcome(const char *script)
{
	static char text[1024];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct folded folded;
	struct world world;

	world_init(&world);
	play(&world, script);
	world_finish(&world);
	folded_init(&folded);
	folded_add(&folded, &world.stacks.calls);
	folded_write(out, &folded);
	fputc('/', out);
	for (int i = 0; i < FUNCTIONS; i++)
		if (stack_function_of(&world, i)->durations.count)
			fprintf(out, " %c=%" PRIu64 "%s", 'a' + i,
				stack_function_of(&world, i)->durations.greatest,
				stack_function_has_untimed_calls(stack_function_of(&world, i)) ?
					"+" :
					"");
	fclose(out);
	folded_free(&folded);
	world_free(&world);
	for (char *at = text; (at = strchr(at, '\n'));)
		*at = ',';
	return text;
}
