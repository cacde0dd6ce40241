// SPDX-License-Identifier: MIT
#include "base/procfs.h"

#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"

#define PROC_PID_INIT_INO 0xeffffffc
/* These are this many fields after a task's name in /proc/PID/stat. */
#define STAT_FLAGS 7
#define STAT_START 20
#define PF_EXITING 4
#define LISTINGS_MAX 4

char *procfs_read_line(const char *path)
{
	FILE *file = fopen(path, "re");
	char text[4 * KIB], *line = NULL;

	if (!file)
		return NULL;
	if (fgets(text, sizeof(text), file))
		line = allocated(strndup(text, strcspn(text, "\n")));
	fclose(file);
	return line;
}

bool procfs_read_number(u64 *value, const char *path)
{
	char *line __free(memory) = procfs_read_line(path);

	return line && text_to_number(line, value);
}

bool procfs_read_cpus(id_list *cpus, const char *path)
{
	char *line __free(memory) = procfs_read_line(path);

	return line && cpu_list_parse(line, cpus);
}

char *procfs_plain_path(char *path)
{
	static const char suffix[] = " (deleted)";
	size_t length = strlen(path), cut = strlen(suffix);

	if (length > cut && !strcmp(path + length - cut, suffix))
		path[length - cut] = '\0';
	return path;
}

static id_list numbered_entries(const char *path)
{
	DIR *dir = opendir(path);
	id_list ids = { 0 };
	u64 id;

	if (!dir)
		return ids;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (text_to_number(entry->d_name, &id))
			vec_push(&ids, id);
	closedir(dir);
	return ids;
}

id_list procfs_threads(s32 pid)
{
	return numbered_entries(path_of("/proc/%d/task", pid));
}

/* A task that starts during one listing is found by the next, but a busy machine never settles. */
bool task_walk_next(struct task_walk *walk, s32 *id)
{
	for (;;) {
		while (walk->next < walk->listed.count) {
			*id = walk->listed.at[walk->next++];
			if (table_add(&walk->visited, id))
				return true;
		}
		vec_free(&walk->listed);
		if (!walk->list_again || walk->listings++ == LISTINGS_MAX) {
			table_clear(&walk->visited);
			return false;
		}
		walk->listed = walk->pid ? procfs_threads(walk->pid) : numbered_entries("/proc");
		walk->list_again = false;
		walk->next = 0;
	}
}

id_list procfs_online_cpus(void)
{
	id_list cpus = { 0 };

	procfs_read_cpus(&cpus, "/sys/devices/system/cpu/online");
	return cpus;
}

/* Returns the first number on the line of @key, or the @last. */
static s32 status_id(s32 tid, const char *key, bool last)
{
	string_list lines __free(strings) =
		file_lines(fopen(path_of("/proc/%d/status", tid), "re"));

	vec_for_each(line, &lines)
		if (!strncmp(*line, key, strlen(key)))
			return strtol((last ? strrchr(*line, '\t') : NULL) ?: *line + strlen(key),
				      NULL, 10);
	return -1;
}

s32 procfs_process_of(s32 tid)
{
	return status_id(tid, "Tgid:", false);
}

s32 procfs_parent_of(s32 pid)
{
	return status_id(pid, "PPid:", false);
}

s32 procfs_own_id_of(s32 pid)
{
	s32 id = status_id(pid, "NSpid:", true);

	/* A kernel without PID namespaces has no such line. */
	return id < 0 ? procfs_process_of(pid) : id;
}

uid_t procfs_owner_of(s32 pid)
{
	return status_id(pid, "Uid:", false);
}

static bool stat_field(s32 pid, int number, u64 *value)
{
	char *stat __free(memory) = procfs_line("/proc/%d/stat", pid);
	const char *field = stat ? strrchr(stat, ')') : NULL;

	for (int i = 0; field && i < number; i++)
		field = strchr(field + 1, ' ');
	*value = field ? strtoull(field, NULL, 10) : 0;
	return field;
}

u64 procfs_start_of(s32 pid)
{
	u64 ticks;

	if (!stat_field(pid, STAT_START, &ticks))
		return 0;
	return clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME) +
	       ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

bool procfs_is_alive(s32 pid)
{
	u64 flags;

	return stat_field(pid, STAT_FLAGS, &flags) && !(flags & PF_EXITING);
}

bool procfs_in_pid_namespace(void)
{
	struct stat space;

	return !stat("/proc/self/ns/pid", &space) && space.st_ino != PROC_PID_INIT_INO;
}

/* Returns CPUS_MAX if *@text does not start with a number. */
static unsigned long read_cpu(char **text)
{
	unsigned long cpu;

	*text += strspn(*text, " ");
	cpu = isdigit((u8) * *text) ? strtoul(*text, text, 10) : CPUS_MAX;
	*text += strspn(*text, " ");
	return cpu;
}

bool cpu_list_parse(const char *text, id_list *cpus)
{
	bool listed[CPUS_MAX] = { 0 };
	char *at = (char *)text;

	do {
		unsigned long first = read_cpu(&at), last = first;

		if (*at == '-') {
			at++;
			last = read_cpu(&at);
		}
		if (first > last || last >= CPUS_MAX || (*at && *at != ','))
			return false;
		memset(listed + first, true, last - first + 1);
	} while (*at++);
	for (s32 cpu = 0; cpu < CPUS_MAX; cpu++)
		if (listed[cpu])
			vec_push(cpus, cpu);
	return true;
}

bool id_list_has(const id_list *list, s32 id)
{
	vec_for_each(item, list)
		if (*item == id)
			return true;
	return false;
}
