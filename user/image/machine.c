// SPDX-License-Identifier: MIT
#include "image/machine.h"

#include <stdio.h>

#include "base/text.h"

/* A reader's machine remembers every change, for decoder threads that lag behind. */
#define CHANGES_MAX (1U << 24)
#define IMAGES_MAX 262144
/* Compressed records can ask for far more memory than they take up. */
#define SIZE_FREE (256 * MIB)
#define EXPANSION_MAX 256
/* A thread's last trace follows its exit, so trimming keeps this many of the latest. */
#define EXITS_KEPT 1024

struct id_version {
	u64 since;
	const void *value;
};

static void clear_tables(struct machine *machine)
{
	machine->threads = TABLE(struct id_history, id);
	machine->processes = TABLE(struct process, history.id);
	machine->arena = (struct arena){ 0 };
}

struct machine *machine_new(void)
{
	struct machine *machine = xnew(struct machine);

	pthread_mutex_init(&machine->lock, NULL);
	clear_tables(machine);
	return machine;
}

static void histories_free(struct table *histories)
{
	struct id_history *history;

	table_for_each(history, histories)
		vec_free(&history->versions);
	table_clear(histories);
}

void machine_free(struct machine *machine)
{
	if (!machine)
		return;
	vec_for_each(image, &machine->images)
		image_free(*image);
	vec_free(&machine->images);
	histories_free(&machine->threads);
	histories_free(&machine->processes);
	arena_free(&machine->arena);
	pthread_mutex_destroy(&machine->lock);
	free(machine);
}

void machine_set_search(struct machine *machine, const struct debug_search *search)
{
	machine->search = search;
	vec_for_each(image, &machine->images)
		(*image)->search = search;
}

struct image *machine_new_image(struct machine *machine, const char *name)
{
	struct image *image = image_new(name);

	image->number = machine->images.count;
	image->search = machine->search;
	vec_push(&machine->images, image);
	return image;
}

const struct space *machine_map_fixed(struct machine *machine, const struct space *space,
				      const struct mapping *mapping)
{
	return space_map(&machine->arena, space, mapping);
}

static const void *value_at(const struct table *histories, s32 id, u64 epoch)
{
	const struct id_history *history = table_find(histories, &id);
	size_t count =
		history ? vec_partition(&history->versions, version, version->since <= epoch) : 0;

	return count ? history->versions.at[count - 1].value : NULL;
}

/* Begins an epoch in which @id stands for @value. Returns its entry in @histories. */
static void *change(struct machine *machine, struct table *histories, s32 id, const void *value)
{
	struct id_history *history;

	pthread_mutex_lock(&machine->lock);
	history = table_get(histories, &id);
	vec_push(&history->versions, (struct id_version){ ++machine->epoch, value });
	pthread_mutex_unlock(&machine->lock);
	return history;
}

static struct process *process_get(struct machine *machine, s32 pid)
{
	struct process *process;

	pthread_mutex_lock(&machine->lock);
	process = table_get(&machine->processes, &pid);
	pthread_mutex_unlock(&machine->lock);
	return process;
}

const struct process *machine_process(const struct machine *machine, s32 pid)
{
	static const struct process unknown = { .history.generation = UINT64_MAX };

	return table_find(&machine->processes, &pid) ?: &unknown;
}

const struct thread *machine_thread(const struct machine *machine, s32 tid)
{
	const struct id_history *history = table_find(&machine->threads, &tid);
	const struct thread *thread = history ? vec_last(&history->versions)->value : NULL;

	if (!thread ||
	    history->generation != machine_process(machine, thread->pid)->history.generation)
		return NULL;
	return thread;
}

static void set_mappings(struct machine *machine, s32 pid, const struct space *space)
{
	struct process *process = change(machine, &machine->processes, pid, space);

	process->mapped = process->shown = space;
}

void machine_show(struct machine *machine, s32 pid, const struct space *space)
{
	if (space != machine_process(machine, pid)->shown)
		((struct process *)change(machine, &machine->processes, pid, space))->shown = space;
}

const u8 *machine_keep(struct machine *machine, const void *bytes, size_t size)
{
	return arena_copy(&machine->arena, bytes, size);
}

void machine_identify(struct machine *machine, s32 pid, const struct mapping *mapping)
{
	struct process *process = process_get(machine, pid);

	process->identity = machine_map_fixed(machine, process->identity, mapping);
}

static void begin_program(struct machine *machine, s32 pid, const struct process *from)
{
	struct process *process;

	set_mappings(machine, pid, from ? from->mapped : NULL);
	process = process_get(machine, pid);
	process->identity = from ? from->identity : NULL;
	process->program = machine->epoch;
}

void machine_map(struct machine *machine, s32 pid, const struct mapping *mapping)
{
	if (mapping->bytes)
		mapping->image->has_versions = true;
	set_mappings(machine, pid,
		     machine_map_fixed(machine, machine_process(machine, pid)->mapped, mapping));
}

void machine_exec(struct machine *machine, s32 pid)
{
	begin_program(machine, pid, NULL);
}

void machine_unmap_all(struct machine *machine, s32 pid)
{
	set_mappings(machine, pid, NULL);
}

void machine_date_program(struct machine *machine, s32 pid, u64 time)
{
	process_get(machine, pid)->started = time;
}

/* If thread @tid runs, stops counting it in its process, and returns its history. */
static struct id_history *stop_thread(struct machine *machine, s32 tid)
{
	const struct thread *thread = machine_thread(machine, tid);
	struct id_history *history = table_find(&machine->threads, &tid);

	if (!thread || history->exit_number)
		return NULL;
	process_get(machine, thread->pid)->threads--;
	return history;
}

/* @birth is zero for a new thread. */
static void describe(struct machine *machine, s32 pid, s32 tid, const char *name, u32 birth)
{
	struct thread *thread = arena_new(&machine->arena, struct thread);
	struct process *process = process_get(machine, pid);
	struct id_history *history;

	*thread = (struct thread){ pid, tid, .birth = birth ?: machine->epoch + 1 };
	snprintf(thread->name, sizeof(thread->name), "%s", name);
	text_clean(thread->name);
	stop_thread(machine, tid);
	history = change(machine, &machine->threads, tid, thread);
	history->generation = process->history.generation;
	history->exit_number = process->history.exit_number = 0;
	process->threads++;
}

void machine_name(struct machine *machine, s32 pid, s32 tid, const char *name)
{
	const struct thread *known = value_at(&machine->threads, tid, machine->epoch);

	describe(machine, pid, tid, name, known && known->pid == pid ? known->birth : 0);
}

void machine_end_threads(struct machine *machine, s32 pid)
{
	struct process *process = process_get(machine, pid);

	process->history.generation = machine->epoch + 1;
	process->threads = 0;
}

void machine_fork(struct machine *machine, s32 pid, s32 tid, s32 parent_pid, s32 parent_tid)
{
	const struct thread *parent = value_at(&machine->threads, parent_tid, machine->epoch);
	bool is_process = pid != parent_pid && pid == tid;

	if (is_process)
		machine_end_threads(machine, pid);
	describe(machine, pid, tid, parent ? parent->name : "", 0);
	if (is_process)
		begin_program(machine, pid,
			      parent_pid == KERNEL_PID ? NULL :
							 machine_process(machine, parent_pid));
}

static void note_exit(const struct machine *machine, struct id_history *history, u64 time)
{
	history->exit_number = machine->exits;
	history->exit_time = time;
}

/* If a process's fork was lost, it has no known thread, and ends with its main thread. */
void machine_exit(struct machine *machine, s32 pid, s32 tid, u64 time)
{
	struct process *process = table_find(&machine->processes, &pid);
	struct id_history *thread = stop_thread(machine, tid);

	machine->exits++;
	if (thread)
		note_exit(machine, thread, time);
	if (process && !process->threads && (thread || tid == pid) && pid != KERNEL_PID)
		note_exit(machine, &process->history, time);
}

static bool exited_long_ago(const struct machine *machine, const struct id_history *history)
{
	return history->exit_number && machine->exits - history->exit_number >= EXITS_KEPT;
}

/* Copies an entry of an old table to @histories, with @value as its only version. */
static void keep(struct table *histories, const struct id_history *old, const void *value)
{
	struct id_history *kept = memcpy(table_get(histories, old), old, histories->entry_size);

	memset(&kept->versions, 0, sizeof(kept->versions));
	vec_push(&kept->versions, (struct id_version){ .value = value });
}

/* Neither a table nor an arena frees anything, so what is kept moves to new ones. */
bool machine_trim(struct machine *machine)
{
	struct machine old;
	struct id_history *history;
	struct process *process;

	if (machine->exits < machine->exits_at_trim + EXITS_KEPT &&
	    machine_size(machine) < 2 * machine->size_at_trim + MIB)
		return false;
	old = (struct machine){ .threads = machine->threads,
				.processes = machine->processes,
				.arena = machine->arena };
	clear_tables(machine);
	table_for_each(process, &old.processes) {
		if (exited_long_ago(machine, &process->history))
			continue;
		process->mapped = space_move(&machine->arena, process->mapped);
		process->shown = space_move(&machine->arena, process->shown);
		process->identity = space_move(&machine->arena, process->identity);
		keep(&machine->processes, &process->history, process->shown);
	}
	table_for_each(history, &old.threads) {
		const struct thread *thread = machine_thread(&old, history->id);

		if (thread && !exited_long_ago(machine, history))
			keep(&machine->threads, history,
			     memcpy(arena_new(&machine->arena, struct thread), thread,
				    sizeof(*thread)));
	}
	histories_free(&old.threads);
	histories_free(&old.processes);
	arena_free(&old.arena);
	machine->exits_at_trim = machine->exits;
	machine->size_at_trim = machine_size(machine);
	return true;
}

int machine_check(const struct machine *machine, u64 input_size, struct error *err)
{
	if (machine_size(machine) > SIZE_FREE + input_size * EXPANSION_MAX)
		return fail_limit(err, EXPANSION_MAX, "times its size in threads and mappings");
	if (machine->epoch > CHANGES_MAX)
		return fail_limit(err, CHANGES_MAX, "changes to threads and mappings");
	return machine->images.count > IMAGES_MAX ? fail_limit(err, IMAGES_MAX, "images") : 0;
}

void machine_fill_image(struct machine *machine, const struct mapping *part)
{
	image_fill_unknown(part->image, part->offset, part->bytes, part->end - part->start);
	machine->filled += part->end - part->start;
}

size_t machine_size(const struct machine *machine)
{
	return machine->arena.size + machine->filled + table_size(&machine->threads) +
	       table_size(&machine->processes);
}

u64 machine_epoch(const struct machine *machine)
{
	return machine->epoch;
}

struct thread_view machine_view(struct machine *machine, s32 tid, u64 epoch)
{
	struct thread_view view = { 0 };

	pthread_mutex_lock(&machine->lock);
	view.thread = value_at(&machine->threads, tid, epoch);
	if (view.thread)
		view.user = value_at(&machine->processes, view.thread->pid, epoch);
	view.kernel = value_at(&machine->processes, KERNEL_PID, epoch);
	pthread_mutex_unlock(&machine->lock);
	return view;
}
