/* SPDX-License-Identifier: MIT */
/*
 * Copies the names of generated code into the capture, each with the time from which it applies. A
 * perf map has no times, so a name that replaces another is matched with a change to the code.
 */
#ifndef CAPTURE_NAMES_NAMES_H
#define CAPTURE_NAMES_NAMES_H

#include "capture/names/source.h"
#include "capture/spool.h"

struct names {
	struct spool *spool;
	notice_fn *notice;
	VEC(struct named_program *) programs;
	size_t written;
};

/* These five come in order of time. This one takes ownership of @source. */
void names_follow(struct names *names, u64 time, struct name_source *source);
void names_fork(struct names *names, u64 time, s32 parent, s32 child);
/* The capture has no other copy of @pid's code, so take it from the jitdump file too. */
void names_need_code(struct names *names, s32 pid);
void names_code_written(struct names *names, u64 time, s32 pid, struct extent addresses);
/* @pid has exited, or has begun another program. */
void names_end(struct names *names, s32 pid);

/* Reads the files, once all changes up to @time have been given. UINT64_MAX is the end. */
void names_update(struct names *names, u64 time);
/* Writes a function whose time is known. */
void names_write(struct names *names, const struct jit_function *function);
void names_free(struct names *names);

#endif
