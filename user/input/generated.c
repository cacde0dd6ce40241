// SPDX-License-Identifier: MIT
#include "input/generated.h"

#include "image/lines.h"
#include "image/symbols.h"

#define WINDOW_SIZE (256 * KIB)
#define QUEUE_MAX 1048576

/* The image for a program's nameless code near one address. */
struct code_window {
	u64 start;
	s32 pid;
	u32 program;
	struct image *image;
};

struct queued_record {
	u64 time;
	size_t order;
	struct record *record;
};

struct code_doubt {
	u64 time;
	u64 latest; /* of this doubt and all before it, which come only roughly in order */
	u64 start, end;
	s32 pid;
};

static void map_in_machine(struct generated *generated, s32 pid, const struct mapping *part)
{
	machine_map(generated->machine, pid, part);
}

void generated_init(struct generated *generated, struct machine *machine, notice_fn *notice)
{
	*generated = (struct generated){ machine, notice, map_in_machine,
					 .windows = TABLE(struct code_window, program) };
}

void generated_free(struct generated *generated)
{
	for (size_t i = generated->taken; i < generated->queue.count; i++)
		free(generated->queue.at[i].record);
	vec_free(&generated->queue);
	vec_free(&generated->doubts);
	vec_free(&generated->doubted);
	table_clear(&generated->windows);
}

static struct image *new_image(struct generated *generated, const char *name, u64 start, u64 size)
{
	struct image *image = machine_new_image(generated->machine, name);

	image->generated = true;
	image->address = start;
	image->span = size;
	return image;
}

/* A runtime may report the same memory as executable thousands of times, which changes nothing. */
static void place(struct generated *generated, s32 pid, const struct mapping *part)
{
	const struct space *space = machine_process(generated->machine, pid)->mapped;
	struct mapping old;

	if (space_next(space, part->start, part->end, &old) && !memcmp(&old, part, sizeof(old)))
		return;
	if (part->bytes)
		machine_fill_image(generated->machine, part);
	generated->map(generated, pid, part);
}

static void place_nameless(struct generated *generated, s32 pid, const struct mapping *mapping)
{
	u32 program = machine_process(generated->machine, pid)->program;

	if (!mapping->bytes && mapping->start < mapping->end)
		place(generated, pid, mapping);
	for (u64 at = mapping->start; mapping->bytes && at < mapping->end;) {
		struct code_window *window =
			table_get(&generated->windows,
				  &(struct code_window){ at & -WINDOW_SIZE, pid, program, NULL });
		u64 offset = at - window->start;
		struct mapping part = mapping_part(
			mapping, at, at + min(mapping->end - at, WINDOW_SIZE - offset));

		window->image =
			window->image ?:
				new_image(generated, JIT_IMAGE_NAME, window->start, WINDOW_SIZE);
		part.image = window->image;
		part.offset = offset;
		place(generated, pid, &part);
		at = part.end;
	}
}

void generated_map(struct generated *generated, s32 pid, const struct mapping *mapping)
{
	const struct space *names = machine_process(generated->machine, pid)->identity;
	struct mapping named, part;
	u64 at = mapping->start;

	for (; space_next(names, at, mapping->end, &named); at = named.end) {
		part = mapping_part(mapping, at, named.start);
		place_nameless(generated, pid, &part);
		named.bytes = mapping_part(mapping, named.start, named.end).bytes ?: named.bytes;
		place(generated, pid, &named);
	}
	part = mapping_part(mapping, at, mapping->end);
	place_nameless(generated, pid, &part);
}

static void add_lines(struct image *image, const struct jit_function *function)
{
	const u8 *at = function->lines, *end = at + function->lines_size, *zero;
	const char *file = "";
	struct jit_line line;

	for (; (size_t)(end - at) > sizeof(line); at = zero + 1) {
		zero = memchr(at + sizeof(line), 0, end - at - sizeof(line));
		if (!zero)
			break;
		memcpy(&line, at, sizeof(line));
		file = at[sizeof(line)] ? (const char *)at + sizeof(line) : file;
		lines_add(image, line.offset, file, line.number);
	}
}

static void add_doubt(struct generated *generated, u64 time, s32 pid, u64 start, u64 end)
{
	u64 latest = generated->doubts.count ? vec_last(&generated->doubts)->latest : 0;

	vec_push(&generated->doubts,
		 (struct code_doubt){ time, max(time, latest), start, end, pid });
}

/* Returns the bytes of @part, unless they came with a function that is in @names. */
static const u8 *stored_bytes(const struct space *names, const struct mapping *part)
{
	struct mapping named;

	return space_next(names, part->start, part->end, &named) && named.bytes == part->bytes ?
		       NULL :
		       part->bytes;
}

/* A process maps its memory, but nothing else tells where the kernel generates code. */
static void name_mapped(struct generated *generated, s32 pid, const struct mapping *whole,
			const struct space *old_names)
{
	const struct space *mapped = machine_process(generated->machine, pid)->mapped;
	struct mapping old = { .end = whole->start };

	if (pid == KERNEL_PID && !space_next(mapped, whole->start, whole->end, &old))
		place(generated, pid, whole);
	for (old.end = whole->start; space_next(mapped, old.end, whole->end, &old);) {
		struct mapping part = mapping_part(whole, old.start, old.end);

		part.bytes = stored_bytes(old_names, &old) ?: part.bytes;
		if (old.image->generated ||
		    (pid == KERNEL_PID && !old.image->data && !old.image->modified))
			place(generated, pid, &part);
	}
}

static void load_function(struct generated *generated, const struct jit_function *function)
{
	struct machine *machine = generated->machine;
	const struct space *old_names = machine_process(machine, function->pid)->identity;
	struct mapping whole = {
		function->start, function->start + function->size, 0,
		new_image(generated, function->image, function->start, function->size), NULL
	};
	struct mapping old;

	symbols_add(whole.image, function->name, 0, function->size, true);
	add_lines(whole.image, function);
	if (function->code) {
		whole.bytes = machine_keep(machine, function->code, function->size);
		if (space_next(old_names, whole.start, whole.end, &old))
			add_doubt(generated, function->time, function->pid, whole.start, whole.end);
	}
	machine_identify(machine, function->pid, &whole);
	name_mapped(generated, function->pid, &whole, old_names);
}

static void enqueue(struct generated *generated, u64 time, struct record *record)
{
	struct queued_record queued = { time, generated->queue.count, record };

	vec_push(&generated->queue, queued);
}

void generated_add(struct generated *generated, struct record *function)
{
	if (generated->added++ == JIT_FUNCTIONS_MAX)
		jit_notify_too_many(generated->notice);
	if (generated->added > JIT_FUNCTIONS_MAX)
		free(function);
	else
		enqueue(generated, function->time, function);
}

void generated_foresee(struct generated *generated, const struct record *uncertain)
{
	u64 time = record_fixed(uncertain, struct ttr_uncertain).time_start;

	if (time && generated->queue.count < QUEUE_MAX)
		enqueue(generated, time, record_copy(uncertain));
}

static int queued_order(const void *left, const void *right)
{
	const struct queued_record *a = left, *b = right;

	return compare(a->time, b->time) ?: compare(a->order, b->order);
}

bool generated_is_due(struct generated *generated, u64 time)
{
	size_t left = generated->queue.count - generated->taken;

	if (left && generated->sorted != generated->queue.count)
		qsort(generated->queue.at + generated->taken, left, sizeof(*generated->queue.at),
		      queued_order);
	generated->sorted = generated->queue.count;
	return left && generated->queue.at[generated->taken].time <= time;
}

u64 generated_next_time(const struct generated *generated)
{
	return generated->queue.at[generated->taken].time;
}

void generated_advance(struct generated *generated, u64 time)
{
	struct jit_function function;

	while (generated_is_due(generated, time)) {
		struct record *record __free(memory) =
			generated->queue.at[generated->taken++].record;

		if ((record->type & ~TTR_REQUIRED) == TTR_UNCERTAIN)
			generated_doubt(generated, record);
		else if (function_from_record(record, &function) &&
			 function.time >=
				 machine_process(generated->machine, function.pid)->started)
			load_function(generated, &function);
	}
}

void generated_doubt(struct generated *generated, const struct record *uncertain)
{
	struct ttr_uncertain fixed = record_fixed(uncertain, struct ttr_uncertain);

	add_doubt(generated, uncertain->time, fixed.pid, fixed.start, fixed.end);
}

static void hide(struct generated *generated, const struct code_doubt *doubt)
{
	struct machine *machine = generated->machine;
	const struct process *process = machine_process(machine, doubt->pid);

	if (!generated->modified) {
		generated->modified = machine_new_image(machine, MODIFIED_IMAGE_NAME);
		generated->modified->modified = true;
	}
	if (process->shown == process->mapped)
		vec_push(&generated->doubted, doubt->pid);
	machine_show(machine, doubt->pid,
		     machine_map_fixed(machine, process->shown,
				       &(struct mapping){ doubt->start, doubt->end, doubt->start,
							  generated->modified, NULL }));
}

void generated_hide_doubts(struct generated *generated, u64 start)
{
	struct machine *machine = generated->machine;
	size_t first = vec_partition(&generated->doubts, doubt, doubt->latest <= start);

	if (start == generated->doubted_start && machine_epoch(machine) == generated->doubted_epoch)
		return;
	vec_for_each(pid, &generated->doubted)
		machine_show(machine, *pid, machine_process(machine, *pid)->mapped);
	generated->doubted.count = 0;
	for (size_t i = first; i < generated->doubts.count; i++)
		if (generated->doubts.at[i].time > start)
			hide(generated, &generated->doubts.at[i]);
	generated->doubted_start = start;
	generated->doubted_epoch = machine_epoch(machine);
}
