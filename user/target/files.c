// SPDX-License-Identifier: MIT
#include "target/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image/elf_file.h"
#include "target/maps.h"

static void add_path(file_list *files, const char *path)
{
	vec_push(files, (struct target_file){ xstrdup(path), xstrdup(path) });
}

/* Searches $PATH as execvp() does. */
static char *find_program(const char *name)
{
	const char *at = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(name, '/'))
		return xstrdup(name);
	do {
		int length = strcspn(at, ":");
		const char *path = path_of("%.*s%s%s", length, at, length ? "/" : "", name);

		if (!access(path, X_OK))
			return xstrdup(path);
		at += length;
	} while (*at++);
	return NULL;
}

static char *read_interpreter(const char *program)
{
	struct image *image __free(image) = image_open(program, ERROR_IGNORED);
	Elf *elf __free(elf) = image ? image_open_elf(image) : NULL;
	GElf_Phdr segment;

	for (int i = 0; image && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP && segment.p_offset < image->size)
			return allocated(strndup((const char *)image->data + segment.p_offset,
						 image->size - segment.p_offset));
	return NULL;
}

/* "\tlibc.so.6 => /lib/libc.so.6 (0x0000ffff9a2c0000)", or the path and the address alone. */
static void read_listing(int fd, file_list *files)
{
	string_list lines __free(strings) = file_lines(allocated(fdopen(fd, "r")));

	vec_for_each(line, &lines) {
		char *arrow = strstr(*line, " => "), *end = strstr(*line, " (0x");
		char *path = arrow ? arrow + strlen(" => ") : *line + strspn(*line, "\t");

		if (end > path && memchr(path, '/', end - path))
			add_path(files, path_of("%.*s", (int)(end - path), path));
	}
}

/* Only the program's own loader knows which libraries it will load. --list runs none of them. */
static void ask_loader(char *loader, char *program, file_list *files)
{
	posix_spawn_file_actions_t actions;
	int ends[2], error;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawn(&pid, loader, &actions, NULL,
			    (char *[]){ loader, "--list", program, NULL }, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	read_listing(ends[0], files);
	if (!error)
		waitpid(pid, NULL, 0);
}

static void add_command(const char *name, file_list *files)
{
	char *program __free(memory) = find_program(name);
	char *loader __free(memory) = program ? read_interpreter(program) : NULL;
	/* Resolve links first, because $ORIGIN is the directory of the real file. */
	char *real __free(memory) = loader ? realpath(program, NULL) : NULL;

	if (program)
		add_path(files, program);
	if (real)
		ask_loader(loader, real, files);
}

/* A library that was replaced after it was loaded can be opened only through map_files. */
static void add_mapped(void *files, const struct code_mapping *mapping)
{
	const char *named = path_of("/proc/%d/root%s", mapping->pid, mapping->name);
	const char *mapped = path_of_mapped_file(mapping);
	struct stat status;
	bool replaced;

	if (!mapping->inode)
		return;
	replaced = stat(named, &status) || status.st_ino != mapping->inode;
	vec_push((file_list *)files, (struct target_file){ xstrdup(mapping->name),
							   xstrdup(replaced ? mapped : named) });
}

file_list target_files(const struct target *target)
{
	file_list files = { 0 };

	if (target->scope == TARGET_COMMAND)
		add_command(target->options->argv[0], &files);
	if (target->scope == TARGET_PROCESS) {
		add_path(&files, path_of("/proc/%d/exe", target->pid));
		maps_read(target->pid, target->pid, add_mapped, &files);
	}
	return files;
}

void file_list_free(file_list *files)
{
	vec_for_each(file, files) {
		free(file->name);
		free(file->path);
	}
	vec_free(files);
}
