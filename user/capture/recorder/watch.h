/* SPDX-License-Identifier: MIT */
/* The BPF programs that watch a target for a crash or a function. Only for builds with HAVE_BPF. */
#ifndef CAPTURE_RECORDER_WATCH_H
#define CAPTURE_RECORDER_WATCH_H

#include "capture/recorder/sites.h"
#include "capture/recorder/watch_shared.h"

/* It watches from the root's next exec, or from watch_arm(). */
struct watch *watch_open(const struct watch_settings *settings, struct error *err);
/* Probes the file in every process, since a uprobe cannot be inherited. Only the target's count. */
int watch_probe(struct watch *watch, const char *path, const struct site *site,
		unsigned int function, struct error *err);
void watch_arm(struct watch *watch);

/* A process is held only if it has been allowed, which sees to it that it is continued. */
void watch_allow_hold(struct watch *watch, s32 pid);
/* A child may be held if its parent may. */
void watch_fork(struct watch *watch, s32 parent, s32 child);
void watch_forget(struct watch *watch, s32 pid);

/* Readable when there is a hit. */
int watch_fd(const struct watch *watch);
/* The first hit, or NULL. */
const struct watch_hit *watch_hit(struct watch *watch);
bool watch_holds(const struct watch *watch);
/* Waits a moment for a held thread to stop, which it does after the probed instruction. */
void watch_settle(struct watch *watch);
/* Continues the process that is held, and holds none again. */
void watch_release(struct watch *watch);
void watch_close(struct watch *watch);

#endif
