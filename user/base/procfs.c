// SPDX-License-Identifier: MIT
#include "base/procfs.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"

#define PROC_PID_INIT_INO 0xeffffffc
/* A task's flags are this many fields after its name in /proc/PID/stat. */
#define STAT_FLAGS_AFTER_NAME 7
#define PF_EXITING 4

static __printf(1, 0) char *first_line(const char *format, va_list args)
{
	char path[PATH_MAX], text[4 * KIB], *line = NULL;
	FILE *file;

	vsnprintf(path, sizeof(path), format, args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (fgets(text, sizeof(text), file))
		line = allocated(strndup(text, strcspn(text, "\n")));
	fclose(file);
	return line;
}

char *procfs_line(const char *format, ...)
{
	va_list args;
	char *line;

	va_start(args, format);
	line = first_line(format, args);
	va_end(args);
	return line;
}

bool procfs_number(u64 *value, const char *format, ...)
{
	va_list args;
	char *line;
	bool found;

	va_start(args, format);
	line = first_line(format, args);
	va_end(args);
	found = line && text_to_number(line, value);
	free(line);
	return found;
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

id_list procfs_processes(void)
{
	return numbered_entries("/proc");
}

id_list procfs_threads(s32 pid)
{
	char path[sizeof("/proc/-2147483648/task")];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return numbered_entries(path);
}

id_list procfs_online_cpus(void)
{
	char *line = procfs_line("/sys/devices/system/cpu/online");
	id_list cpus = { 0 };

	if (line)
		cpu_list_parse(line, &cpus);
	free(line);
	return cpus;
}

static s32 status_id(s32 tid, const char *key)
{
	char *path = xasprintf("/proc/%d/status", tid), line[256];
	FILE *file = fopen(path, "re");
	s32 pid = -1;

	free(path);
	if (!file)
		return -1;
	while (pid < 0 && fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			pid = strtol(line + strlen(key), NULL, 10);
	fclose(file);
	return pid;
}

s32 procfs_process_of(s32 tid)
{
	return status_id(tid, "Tgid:");
}

s32 procfs_parent_of(s32 pid)
{
	return status_id(pid, "PPid:");
}

bool procfs_is_alive(s32 pid)
{
	char *stat = procfs_line("/proc/%d/stat", pid), *field = stat ? strrchr(stat, ')') : NULL;
	bool alive;

	for (int i = 0; field && i < STAT_FLAGS_AFTER_NAME; i++)
		field = strchr(field + 1, ' ');
	alive = field && !(strtoul(field, NULL, 10) & PF_EXITING);
	free(stat);
	return alive;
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
