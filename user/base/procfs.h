/* SPDX-License-Identifier: MIT */
/* Small facts from /proc and /sys. */
#ifndef BASE_PROCFS_H
#define BASE_PROCFS_H

#include "base/vec.h"

#define CPUS_MAX 8192

typedef VEC(s32) id_list;

/* A file's first line without its newline, for free(); or NULL with errno. */
__printf(1, 2) char *procfs_line(const char *format, ...);
/* The number, decimal or 0x, that a file holds. */
__printf(2, 3) bool procfs_number(u64 *value, const char *format, ...);
/* A mapped file's path without the kernel's " (deleted)", in place. */
char *procfs_plain_path(char *path);

/* These lists are empty if there is nothing to read. */
id_list procfs_processes(void);
id_list procfs_threads(s32 pid);
id_list procfs_online_cpus(void);
/* The process that thread @tid belongs to, or -1. */
s32 procfs_process_of(s32 tid);
/* Zero for the first process, and -1 if there is no such one. */
s32 procfs_parent_of(s32 pid);
/* Whether this process sees other IDs than the kernel's own. */
bool procfs_in_pid_namespace(void);

/* Reads a list such as "0,2-3" into an empty @cpus, in order and with each CPU once. */
bool cpu_list_parse(const char *text, id_list *cpus);
bool id_list_has(const id_list *list, s32 id);

#endif
