/* SPDX-License-Identifier: MIT */
/*
 * The traced machine's threads and address spaces over time. A reader tells it each change, and
 * every change begins a new epoch. Decoder threads lag behind the reader, and ask about the
 * epoch in which their trace was read. All that they are given lasts as long as the machine.
 */
#ifndef IMAGE_MACHINE_H
#define IMAGE_MACHINE_H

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

struct machine *machine_new(void);
void machine_free(struct machine *machine);

/* For all of its images, those to come too. @search must outlast them. */
void machine_set_search(struct machine *machine, const struct debug_search *search);
/* An image with no contents yet, which the machine owns. */
struct image *machine_new_image(struct machine *machine, const char *name);
/* A space that belongs to no process, for dumps of memory: @space with @mapping over it. */
const struct space *machine_map_fixed(struct machine *machine, const struct space *space,
				      const struct mapping *mapping);

/* @pid may be KERNEL_PID. */
void machine_map(struct machine *machine, s32 pid, const struct mapping *mapping);
/* A new thread, named as its parent. A new process starts with its parent's mappings. */
void machine_fork(struct machine *machine, s32 pid, s32 tid, s32 parent_pid, s32 parent_tid);
/* Names a thread, and introduces it if it is new. */
void machine_name(struct machine *machine, s32 pid, s32 tid, const char *name);
/* Empties a process's address space. */
void machine_exec(struct machine *machine, s32 pid);
/* Gives a process a space that machine_map_fixed() made. */
void machine_set_space(struct machine *machine, s32 pid, const struct space *space);

/* Fails once it has been told more than its limits allow. */
int machine_check(const struct machine *machine, struct error *err);
/* The memory that its threads and address spaces take. */
size_t machine_size(const struct machine *machine);

u64 machine_epoch(const struct machine *machine);
/* Any thread may call this. */
struct thread_view machine_view(struct machine *machine, s32 tid, u64 epoch);

#endif
