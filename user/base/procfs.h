/* SPDX-License-Identifier: MIT */
/* Reads values and lists from /proc and /sys. */
#ifndef BASE_PROCFS_H
#define BASE_PROCFS_H

#include "base/file.h"
#include "base/table.h"

#define CPUS_MAX 8192

typedef VEC(s32) id_list;

/* Returns a file's first line without the newline, to free(); or NULL with errno. */
char *procfs_read_line(const char *path);
#define procfs_line(...) procfs_read_line(path_of(__VA_ARGS__))
/* Reads a file that holds one number, in decimal or with 0x. */
bool procfs_read_number(u64 *value, const char *path);
#define procfs_number(value, ...) procfs_read_number(value, path_of(__VA_ARGS__))
/* Reads a file that holds a list of CPUs. */
bool procfs_read_cpus(id_list *cpus, const char *path);
/* Strips the kernel's " (deleted)" suffix from a mapped file's path, in place. */
char *procfs_plain_path(char *path);

/* These lists are empty if there is nothing to read. The main thread comes first. */
id_list procfs_threads(s32 pid);
id_list procfs_online_cpus(void);
/* The process that thread @tid belongs to, or -1. */
s32 procfs_process_of(s32 tid);
/* Returns the parent's ID: zero for init, and -1 if @pid does not exist. */
s32 procfs_parent_of(s32 pid);
/* Returns the ID that @pid has in its own PID namespace, or -1. */
s32 procfs_own_id_of(s32 pid);
/* Returns its real user ID, or -1. */
uid_t procfs_owner_of(s32 pid);
/* Returns when it started, in nanoseconds of CLOCK_REALTIME; or zero. */
u64 procfs_start_of(s32 pid);
/* Whether @pid exists and has not begun to exit. */
bool procfs_is_alive(s32 pid);
/* Whether this process is in a PID namespace other than the initial one. */
bool procfs_in_pid_namespace(void);

/* Reads a list such as "0,2-3" into an empty @cpus, in order and with each CPU once. */
bool cpu_list_parse(const char *text, id_list *cpus);
bool id_list_has(const id_list *list, s32 id);

/* Visits each thread of a process once, including those that start meanwhile. */
struct task_walk {
	s32 pid;	 /* or zero, to visit every process instead */
	bool list_again; /* the caller sets this whenever it finds a task that it wants */
	struct table visited;
	id_list listed;
	size_t next, listings;
};

#define TASK_WALK(of) ((struct task_walk){ of, true, .visited = TABLE_OF_KEYS(s32) })

/* Returns false at the end, which frees @walk. */
bool task_walk_next(struct task_walk *walk, s32 *id);

#endif
