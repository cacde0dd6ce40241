// SPDX-License-Identifier: MIT
#include "target/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "image/elf.h"
#include "target/maps.h"

/* Takes ownership of @path. */
static void add_path(file_list *files, char *path)
{
	vec_push(files, (struct target_file){ xstrdup(path), path });
}

/* Searches $PATH as execvp() does. */
static char *find_program(const char *name)
{
	const char *at = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(name, '/'))
		return xstrdup(name);
	do {
		int length = strcspn(at, ":");
		char *path = xasprintf("%.*s%s%s", length, at, length ? "/" : "", name);

		if (!access(path, X_OK))
			return path;
		free(path);
		at += length;
	} while (*at++);
	return NULL;
}

static char *read_interpreter(const char *program)
{
	struct image *image = image_new("");
	struct error ignored;
	Elf *elf = image_load(image, program, &ignored) ? NULL : image_open_elf(image);
	char *path = NULL;
	GElf_Phdr segment;

	for (int i = 0; !path && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP && segment.p_offset < image->size)
			path = allocated(strndup((const char *)image->data + segment.p_offset,
						 image->size - segment.p_offset));
	elf_end(elf);
	image_free(image);
	return path;
}

/* "\tlibc.so.6 => /lib/libc.so.6 (0x0000ffff9a2c0000)", or the path and the address alone. */
static void read_listing(FILE *listing, file_list *files)
{
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, listing) > 0) {
		char *arrow = strstr(line, " => "), *end = strstr(line, " (0x");
		char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");

		if (end > path && memchr(path, '/', end - path))
			add_path(files, allocated(strndup(path, end - path)));
	}
	free(line);
}

/* Only the program's own loader knows which libraries it will load. --list runs none of them. */
static void ask_loader(char *loader, char *program, file_list *files)
{
	posix_spawn_file_actions_t actions;
	FILE *listing;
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
	listing = allocated(fdopen(ends[0], "r"));
	read_listing(listing, files);
	fclose(listing);
	if (!error)
		waitpid(pid, NULL, 0);
}

static void add_command(const char *name, file_list *files)
{
	char *program = find_program(name), *loader, *real;

	if (!program)
		return;
	add_path(files, program);
	loader = read_interpreter(program);
	/* Resolve links first, because $ORIGIN is the directory of the real file. */
	real = realpath(program, NULL);
	if (loader && real)
		ask_loader(loader, real, files);
	free(real);
	free(loader);
}

/* A library that was replaced after it was loaded can be opened only through map_files. */
static void add_mapped(void *files, const struct code_mapping *mapping)
{
	struct stat status;
	char *path;

	if (!mapping->inode)
		return;
	path = xasprintf("/proc/%d/root%s", mapping->pid, mapping->name);
	if (stat(path, &status) || status.st_ino != mapping->inode) {
		free(path);
		path = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
				 mapping->start, mapping->end);
	}
	vec_push((file_list *)files, (struct target_file){ xstrdup(mapping->name), path });
}

file_list target_files(const struct target *target)
{
	file_list files = { 0 };

	if (target->scope == TARGET_COMMAND)
		add_command(target->options->argv[0], &files);
	if (target->scope == TARGET_PROCESS) {
		add_path(&files, xasprintf("/proc/%d/exe", target->pid));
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
