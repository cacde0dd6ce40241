/* SPDX-License-Identifier: MIT */
/* Loads the BPF programs that detect crash and function triggers. Only built with HAVE_BPF. */
#ifndef CAPTURE_RECORDER_WATCH_H
#define CAPTURE_RECORDER_WATCH_H

#include "capture/recorder/sites.h"
#include "capture/recorder/watch_shared.h"

/* The triggers are armed by the next exec of process @settings->root, or by watch_arm(). */
struct watch *watch_open(const struct watch_settings *settings, struct error *err);
/*
 * Probes the file in every process, since a uprobe is not inherited. Only the target's hits count.
 */
int watch_probe(struct watch *watch, const char *path, const struct site *site,
		unsigned int function, struct error *err);
/* Likewise for a site whose offset is an address in the kernel. */
int watch_probe_kernel(struct watch *watch, const struct site *site, unsigned int function,
		       struct error *err);
void watch_arm(struct watch *watch);
/* The state that is shared with the BPF programs. */
volatile struct watch_state *watch_state(const struct watch *watch);

/* Allows a function trigger to stop @pid, and ensures that it is continued if the tool dies. */
void watch_allow_hold(struct watch *watch, s32 pid);
/* Allows a trigger to stop @child if it may stop @parent. */
void watch_fork(struct watch *watch, s32 parent, s32 child);
void watch_forget(struct watch *watch, s32 pid);

/* Readable when there is a hit. */
int watch_fd(const struct watch *watch);
/* The hit that ends the recording, or NULL. */
const struct watch_hit *watch_hit(struct watch *watch);
/* Takes one of the slow calls to keep that watch_hit() has read. False if there is none. */
bool watch_take_slow_call(struct watch *watch, struct watch_hit *hit);
bool watch_holds(const struct watch *watch);
/* Waits up to a second for the held thread to stop, which it does after the probed instruction. */
void watch_wait_stopped(struct watch *watch);
/* Continues the stopped process. No process is left stopped after this. */
void watch_release(struct watch *watch);
void watch_close(struct watch *watch);

#endif
