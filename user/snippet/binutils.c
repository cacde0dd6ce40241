// SPDX-License-Identifier: MIT
#include "snippet/binutils.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "image/elf.h"
#include "snippet/process.h"

#define STATUS_NOT_FOUND 127
#define MESSAGES_MAX 20
/* Limits for as and ld, since one line such as a .rept can use any amount of each. */
#define TOOL_SECONDS_MAX 120
#define TOOL_MEMORY_MAX (4096 * (rlim_t)MIB)
#define TOOL_FILE_MAX (512 * MIB)

/* A tool reads its input from descriptor 0. Its other files follow stdout and stderr. */
#define INPUT_PATH "/proc/self/fd/0"
#define RESULT_PATH "/proc/self/fd/3"
#define SCRIPT_PATH "/proc/self/fd/4"

struct tool_files {
	int input, result, script;
};

static int new_file(void)
{
	return memfd_create("snippet", MFD_CLOEXEC);
}

static int file_of(void (*write_text)(FILE *, const struct plan *), const struct plan *plan)
{
	int fd = new_file();
	FILE *out;

	if (fd < 0)
		return -1;
	out = allocated(fdopen(dup(fd), "w"));
	write_text(out, plan);
	if (!fclose(out) && !lseek(fd, 0, SEEK_SET))
		return fd;
	close(fd);
	return -1;
}

static char *read_all(int fd)
{
	size_t size = lseek(fd, 0, SEEK_END);
	char *text = xcalloc(size + 1, 1);

	if (pread(fd, text, size, 0) < 0)
		*text = '\0';
	return text;
}

static void lower_limit(int resource, rlim_t most)
{
	struct rlimit limit;

	if (!getrlimit(resource, &limit) && limit.rlim_cur > most)
		setrlimit(resource, &(struct rlimit){ most, limit.rlim_max });
}

static void limit_tool(void)
{
	lower_limit(RLIMIT_CPU, TOOL_SECONDS_MAX);
	lower_limit(RLIMIT_AS, TOOL_MEMORY_MAX);
	lower_limit(RLIMIT_FSIZE, TOOL_FILE_MAX);
	lower_limit(RLIMIT_CORE, 0);
}

/* Returns everything that the tool printed, to free(); or NULL if it could not be run. */
static char *run_tool(const char *const *argv, struct tool_files files, bool *succeeded,
		      struct error *err)
{
	int output __free(fd) = new_file(), status = 0;
	int fds[] = { files.input, output, output, files.result, files.script };
	pid_t pid = output < 0 ? -1 : process_fork();
	char *text = NULL;

	if (!pid) {
		process_set_descriptors(fds, ARRAY_SIZE(fds));
		limit_tool();
		execvp(argv[0], (char **)argv);
		_exit(STATUS_NOT_FOUND);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		error_format(err, "cannot run %s: %m", argv[0]);
	else if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_FOUND)
		error_format(err, "cannot run %s: install binutils", argv[0]);
	else if (WIFSIGNALED(status))
		error_format(err, "%s was stopped: %s", argv[0], strsignal(WTERMSIG(status)));
	else
		text = read_all(output);
	*succeeded = text && !status;
	return text;
}

/* Newer linkers write "FILE:LINE:(SECTION+OFFSET): ...", and each copy has its own offset. */
static void drop_offset(char *line)
{
	char *start = strstr(line, ":(."), *end = start ? strstr(start, "):") : NULL;

	if (end)
		memmove(start, end + 1, strlen(end + 1) + 1);
}

/* Reports each message once, not once per copy. Lines that end in ':' are only headings. */
static void report_messages(char *text, notice_fn *notice, struct error *err)
{
	VEC(const char *) messages __free(vec) = { 0 };
	char *line;

	while (messages.count < MESSAGES_MAX && (line = strtok_r(text, "\n", &text))) {
		bool known = line[strlen(line) - 1] == ':' || strstr(line, HARNESS_FILE);

		drop_offset(line);
		vec_for_each(earlier, &messages)
			known |= !strcmp(*earlier, line);
		if (!known)
			vec_push(&messages, line);
	}
	/* On failure, the last line becomes the error. */
	if (err && messages.count)
		error_format(err, "%s", messages.at[--messages.count]);
	vec_for_each(message, &messages)
		notify(notice, "%s", *message);
}

static int translate(const char *const *argv, struct tool_files files, notice_fn *notice,
		     struct error *err)
{
	bool succeeded;
	char *text __free(memory) = run_tool(argv, files, &succeeded, err);

	if (!text)
		return -1;
	if (!succeeded)
		error_format(err, "%s failed: %s", argv[0], text);
	report_messages(text, notice, succeeded ? NULL : err);
	return succeeded ? 0 : -1;
}

static int assemble_and_link(const struct plan *plan, int result, notice_fn *notice,
			     struct error *err)
{
	const char *as[] = {
		"as", plan->snippet->harness->assembler_option, "-g", "-o", RESULT_PATH, NULL,
	};
	const char *ld[] = { "ld", "-T", SCRIPT_PATH, "-o", RESULT_PATH, INPUT_PATH, NULL };
	int source __free(fd) = file_of(program_write_source, plan);
	int script __free(fd) = file_of(program_write_script, plan);
	int object __free(fd) = new_file();

	if (source < 0 || object < 0 || script < 0 || result < 0)
		return fail(err, "cannot make a temporary file: %m");
	return translate(as, (struct tool_files){ source, object, script }, notice, err) ?:
		       translate(ld, (struct tool_files){ object, result, script }, notice, err);
}

static int read_labels(struct executable *executable, const struct plan *plan,
		       const struct image *image, struct error *err)
{
	const struct elf_layout *layout = image->layout;
	const u8 *labels = elf_layout_bytes(layout, image, plan->area, sizeof(executable->labels)),
		 *copy;
	u64 size;

	if (!labels)
		return fail(err, "the linker left out the harness");
	memcpy(executable->labels, labels, sizeof(executable->labels));
	size = executable->labels[LABEL_COPY_END] - executable->labels[LABEL_COPY];
	copy = elf_layout_bytes(layout, image, executable->labels[LABEL_COPY], size);
	executable->instructions = copy ? insn_count(plan->snippet->harness->isa, copy, size) : 0;
	if (!executable->instructions)
		return fail(err, "%s has no instruction to measure", plan->snippet->name);
	return 0;
}

static int inspect(struct executable *executable, const struct plan *plan, struct error *err)
{
	struct image *image __free(image) = image_open(path_of_fd(executable->fd), err);

	return image && image_layout(image, err) ? read_labels(executable, plan, image, err) : -1;
}

int executable_build(struct executable *executable, const struct plan *plan, notice_fn *notice,
		     struct error *err)
{
	executable->fd = new_file();
	if (!assemble_and_link(plan, executable->fd, notice, err) &&
	    !inspect(executable, plan, err))
		return 0;
	executable_free(executable);
	return -1;
}

void executable_free(struct executable *executable)
{
	close(executable->fd);
}

static char *examine(const struct executable *executable, const char *const *argv,
		     struct error *err)
{
	struct tool_files files = { executable->fd, executable->fd, executable->fd };
	bool succeeded;
	char *text = run_tool(argv, files, &succeeded, err);

	if (!text || succeeded)
		return text;
	error_format(err, "%s failed: %s", argv[0], text);
	free(text);
	return NULL;
}

u32 executable_line(const struct executable *executable, u64 address)
{
	char *hex __free(memory) = xasprintf("%" PRIx64, address);
	const char *argv[] = { "addr2line", "-e", INPUT_PATH, hex, NULL };
	char *location __free(memory) = examine(executable, argv, ERROR_IGNORED);
	const char *colon =
		location && !strstr(location, HARNESS_FILE) ? strrchr(location, ':') : NULL;

	return colon ? strtoul(colon + 1, NULL, 10) : 0;
}

/* A label may hold any bytes. */
static void clean_listing(char *text)
{
	for (char *end = text; *end; text = end + 1) {
		char separator;

		end = text + strcspn(text, "\t\n");
		separator = *end;
		*end = '\0';
		text_clean(text);
		*end = separator;
	}
}

char *executable_listing(const struct executable *executable, struct error *err)
{
	const char *argv[] = { "objdump", "--disassemble", "--wide", INPUT_PATH, NULL };
	char *text = examine(executable, argv, err);
	const char *code = text ? strstr(text, ".text:\n\n") : NULL;

	if (code) {
		code += strlen(".text:\n\n");
		memmove(text, code, strlen(code) + 1);
	}
	if (text)
		clean_listing(text);
	return text;
}
