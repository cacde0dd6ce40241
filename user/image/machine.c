// SPDX-License-Identifier: MIT
#include "image/machine.h"

#include <pthread.h>
#include <stdio.h>

#include "base/table.h"
#include "base/text.h"

/* It remembers every change, for decoder threads that lag behind. */
#define CHANGES_MAX (1U << 24)
#define IMAGES_MAX 262144

struct version {
	u64 since;
	const void *value;
};

/* What one thread ID or one process's address space has been. */
struct history {
	s32 id;
	VEC(struct version) versions;
};

struct machine {
	pthread_mutex_t lock; /* the reader takes it to write, and decoder threads to read */
	u64 epoch;
	struct table threads, spaces;
	struct arena arena;
	VEC(struct image *) images;
	const struct debug_search *search;
};

struct machine *machine_new(void)
{
	struct machine *machine = xnew(struct machine);

	pthread_mutex_init(&machine->lock, NULL);
	machine->threads = machine->spaces = TABLE(struct history, id);
	return machine;
}

static void histories_free(struct table *histories)
{
	struct history *history;

	table_for_each(history, histories)
		vec_free(&history->versions);
	table_clear(histories);
}

void machine_free(struct machine *machine)
{
	vec_for_each(image, &machine->images)
		image_free(*image);
	vec_free(&machine->images);
	histories_free(&machine->threads);
	histories_free(&machine->spaces);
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
	const struct history *history = table_find(histories, &id);
	size_t count =
		history ? vec_partition(&history->versions, version, version->since <= epoch) : 0;

	return count ? history->versions.at[count - 1].value : NULL;
}

static void change(struct machine *machine, struct table *histories, s32 id, const void *value)
{
	struct history *history;

	pthread_mutex_lock(&machine->lock);
	history = table_get(histories, &id);
	vec_push(&history->versions, (struct version){ ++machine->epoch, value });
	pthread_mutex_unlock(&machine->lock);
}

void machine_map(struct machine *machine, s32 pid, const struct mapping *mapping)
{
	const struct space *space = value_at(&machine->spaces, pid, machine->epoch);

	change(machine, &machine->spaces, pid, space_map(&machine->arena, space, mapping));
}

/* @birth is zero for a new thread. */
static void describe(struct machine *machine, s32 pid, s32 tid, const char *name, u32 birth)
{
	struct thread *thread = arena_new(&machine->arena, struct thread);

	thread->birth = birth ?: machine->epoch + 1;
	thread->pid = pid;
	thread->tid = tid;
	snprintf(thread->name, sizeof(thread->name), "%s", name);
	text_clean(thread->name);
	change(machine, &machine->threads, tid, thread);
}

void machine_name(struct machine *machine, s32 pid, s32 tid, const char *name)
{
	const struct thread *known = value_at(&machine->threads, tid, machine->epoch);

	describe(machine, pid, tid, name, known && known->pid == pid ? known->birth : 0);
}

void machine_fork(struct machine *machine, s32 pid, s32 tid, s32 parent_pid, s32 parent_tid)
{
	const struct thread *parent = value_at(&machine->threads, parent_tid, machine->epoch);

	describe(machine, pid, tid, parent ? parent->name : "", 0);
	if (pid != parent_pid && pid == tid)
		change(machine, &machine->spaces, pid,
		       value_at(&machine->spaces, parent_pid, machine->epoch));
}

void machine_exec(struct machine *machine, s32 pid)
{
	change(machine, &machine->spaces, pid, NULL);
}

void machine_set_space(struct machine *machine, s32 pid, const struct space *space)
{
	change(machine, &machine->spaces, pid, space);
}

int machine_check(const struct machine *machine, struct error *err)
{
	if (machine->epoch > CHANGES_MAX)
		return fail_limit(err, CHANGES_MAX, "changes to threads and mappings");
	return machine->images.count > IMAGES_MAX ? fail_limit(err, IMAGES_MAX, "images") : 0;
}

size_t machine_size(const struct machine *machine)
{
	return machine->arena.size + table_size(&machine->threads) + table_size(&machine->spaces);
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
		view.user = value_at(&machine->spaces, view.thread->pid, epoch);
	view.kernel = value_at(&machine->spaces, KERNEL_PID, epoch);
	pthread_mutex_unlock(&machine->lock);
	return view;
}
