/* SPDX-License-Identifier: MIT */
/*
 * The traced machine's threads and address spaces over time. Every reader, the recording of a
 * capture and the flight recorder keep one.
 *
 * One thread tells it each change, and every change begins a new epoch. Decoder threads lag behind,
 * so they ask about the epoch in which their trace was read. What they are given lasts as long as
 * the machine. A recording has no such threads and may run for months, so it calls machine_trim().
 */
#ifndef IMAGE_MACHINE_H
#define IMAGE_MACHINE_H

#include <pthread.h>

#include "base/table.h"
#include "image/space.h"

#define NO_TID (-1)
#define KERNEL_PID (-1)

struct thread {
	s32 pid, tid;
	char name[16]; /* safe to print */
	u32 birth; /* above zero; it outlasts a change of name, and differs when an ID is reused */
};

/* What a thread could see in one epoch. */
struct thread_view {
	const struct thread *thread; /* NULL if the machine never heard of it */
	const struct space *user, *kernel;
};

/* Returns NULL if neither space maps @address. */
static inline const struct mapping *thread_view_find(const struct thread_view *view, u64 address)
{
	return space_find(view->user, address, NULL) ?: space_find(view->kernel, address, NULL);
}

/* What a thread ID or a process ID has stood for. */
struct id_history {
	s32 id;
	VEC(struct id_version) versions; /* of the thread, or of the space that is shown */
	u64 exit_number, exit_time;	 /* exits are numbered from 1; zero if there was none */
	u64 generation; /* a thread is gone once its process has another generation */
};

struct process {
	struct id_history history;
	const struct space *mapped; /* what the records say that it has now */
	/* What its trace is decoded against. It differs while a stretch of trace spans a change. */
	const struct space *shown;
	/*
	 * The image and offset that code has if it is written at an address. A reader keeps the
	 * generated functions here, and a recording keeps what perf says is mapped.
	 */
	const struct space *identity;
	u64 started; /* when its program did; or zero if that is not known */
	u32 program; /* differs after each fork and exec */
	u32 threads; /* those that have not exited */
};

/* Other files only read these members. */
struct machine {
	pthread_mutex_t lock; /* held to change the tables, and by decoder threads to read them */
	u64 epoch, exits;
	struct table threads; /* of struct id_history */
	struct table processes;
	struct arena arena;
	VEC(struct image *) images;
	const struct debug_search *search;
	u64 filled; /* bytes that generated images have been given */
	u64 exits_at_trim, size_at_trim;
};

struct machine *machine_new(void);
/* @machine may be NULL. */
void machine_free(struct machine *machine);

/* For all of its images, those to come too. @search must outlast them. */
void machine_set_search(struct machine *machine, const struct debug_search *search);
/* An image with no contents yet, which the machine owns. */
struct image *machine_new_image(struct machine *machine, const char *name);
/* Returns @space with @mapping over it. No process sees the result until machine_show(). */
const struct space *machine_map_fixed(struct machine *machine, const struct space *space,
				      const struct mapping *mapping);

/* Returns a copy of @bytes for a mapping, which lasts as long as that does. */
const u8 *machine_keep(struct machine *machine, const void *bytes, size_t size);
/* Copies the bytes of @part to its generated image, where that has none yet. */
void machine_fill_image(struct machine *machine, const struct mapping *part);
/* Lays @mapping over a process's identity. A child inherits that, and an exec removes it. */
void machine_identify(struct machine *machine, s32 pid, const struct mapping *mapping);

/* These four change a process's mappings, and show the result. @pid may be KERNEL_PID. */
void machine_map(struct machine *machine, s32 pid, const struct mapping *mapping);
/* Adds a thread with its parent's name. A new process starts with its parent's mappings. */
void machine_fork(struct machine *machine, s32 pid, s32 tid, s32 parent_pid, s32 parent_tid);
/* Removes all of a process's mappings, and begins a new program. */
void machine_exec(struct machine *machine, s32 pid);
void machine_unmap_all(struct machine *machine, s32 pid);
void machine_date_program(struct machine *machine, s32 pid, u64 time);
/* Shows @space in place of a process's mappings, until they next change. */
void machine_show(struct machine *machine, s32 pid, const struct space *space);

/* Names a thread, and introduces it if it is new. */
void machine_name(struct machine *machine, s32 pid, s32 tid, const char *name);
/* The thread and its process stay visible, because their last trace is still to come. */
void machine_exit(struct machine *machine, s32 pid, s32 tid, u64 time);
/* Ends all threads of @pid. An exec can change a thread's ID, and reports no exit for the old one.
 */
void machine_end_threads(struct machine *machine, s32 pid);

/*
 * If enough has changed, forgets all earlier epochs and all but the latest exits, and returns true.
 * That invalidates every pointer to a thread, a process or a space.
 */
bool machine_trim(struct machine *machine);
/* Fails once it has been told more than its limits allow for an input of @input_size bytes. */
int machine_check(const struct machine *machine, u64 input_size, struct error *err);
/* The memory that its threads and address spaces take. */
size_t machine_size(const struct machine *machine);

u64 machine_epoch(const struct machine *machine);
/* Returns a process as it is now. An unknown one has no threads and no mappings. */
const struct process *machine_process(const struct machine *machine, s32 pid);
/* Returns a thread as it is now, or NULL. */
const struct thread *machine_thread(const struct machine *machine, s32 tid);
/* Any thread may call this. */
struct thread_view machine_view(struct machine *machine, s32 tid, u64 epoch);

#endif
