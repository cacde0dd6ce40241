// SPDX-License-Identifier: MIT
#include "input/perf/jit.h"

#include <sys/stat.h>

#include "base/file.h"

#define MAP_SIZE_MAX (256 * MIB)

struct jit_process {
	s32 pid;
	u32 program;
	bool has_dump, map_sought;
};

static void map_in_history(struct generated *generated, s32 pid, const struct mapping *part)
{
	struct perf_jit *jit = container_of(generated, struct perf_jit, generated);

	if (pid == KERNEL_PID)
		machine_map(generated->machine, pid, part);
	else
		perf_history_map(jit->history, pid, part, jit->now);
}

void perf_jit_init(struct perf_jit *jit, struct perf_history *history)
{
	*jit = (struct perf_jit){ .history = history,
				  .processes = TABLE(struct jit_process, program) };
	generated_init(&jit->generated, history->input->machine, history->input->options->notice);
	jit->generated.map = map_in_history;
}

void perf_jit_free(struct perf_jit *jit)
{
	generated_free(&jit->generated);
	table_clear(&jit->processes);
}

static void read_kernel_symbol(struct perf_jit *jit, const struct perf_record *record)
{
	struct perf_ksymbol symbol = perf_record_as(record, struct perf_ksymbol);
	struct jit_function function;

	if (perf_ksymbol_function(&symbol, perf_record_string(record, sizeof(symbol)), &function))
		generated_add(&jit->generated, function_to_record(&function));
}

bool perf_jit_is_due(struct perf_jit *jit, u64 time)
{
	return time != NO_TIME && generated_is_due(&jit->generated, time);
}

void perf_jit_advance(struct perf_jit *jit, const struct perf_record *record, u64 now)
{
	jit->now = now;
	if (record->time != NO_TIME)
		jit->time = record->time;
	if (record->type == PERF_RECORD_KSYMBOL)
		read_kernel_symbol(jit, record);
	generated_advance(&jit->generated, jit->time);
}

/* Without times, there is no telling which of two functions at one address was running. */
static void take_function(void *context, struct jit_function *function)
{
	struct perf_jit *jit = context;
	char *name __free(memory) = NULL;
	enum jit_novelty novelty = JIT_NEW;

	if (!jit->monotonic)
		function->time = 0;
	if (!function->time && jit->generated.added < JIT_FUNCTIONS_MAX) {
		novelty = jit_list_check(&jit->list, function, &(u64){ 0 });
		jit_list_add(&jit->list, function);
	}
	if (novelty == JIT_REPLACES) {
		name = xasprintf("%s (or earlier code)", function->name);
		function->name = name;
	}
	if (novelty != JIT_NEW)
		function->code = NULL;
	generated_add(&jit->generated, function_to_record(function));
}

static void parse(struct perf_jit *jit, s32 pid, jit_parse_fn *parse_file, const char *path,
		  const void *data, size_t size)
{
	struct jit_parser parser = { take_function, jit, .pid = pid };

	parse_file(&parser, data, size, true);
	jit_parser_notify(&parser, path, jit->generated.notice);
	jit_parser_free(&parser);
	jit_list_free(&jit->list);
	generated_advance(&jit->generated, jit->time);
}

static struct jit_process *process_of(struct perf_jit *jit, s32 pid)
{
	u32 program = machine_process(jit->generated.machine, pid)->program;

	return table_get(&jit->processes, &(struct jit_process){ .pid = pid, .program = program });
}

/* Anyone can make a file in /tmp, and a later process may have had the same ID. */
static bool is_trusted(const struct input *input, const char *path, bool in_tmp, struct error *err)
{
	struct stat status;

	if (input->options->symfs || stat(path, &status))
		return true;
	if (in_tmp && status.st_uid && status.st_uid != geteuid())
		error_format(err, "it belongs to another user");
	else if (file_is_newer(path, input->modified + (input->modified ? NS_PER_SECOND : 0)))
		error_format(err, "it was written after the recording");
	else
		return true;
	error_append(err, ": give --symfs / to use it");
	return false;
}

static void read_map(struct perf_jit *jit, s32 pid)
{
	const struct input *input = jit->history->input;
	const char *path = path_of("%s/tmp/perf-%d.map", input->options->symfs ?: "", pid);
	char *text __free(memory) = NULL;
	struct error err;
	size_t length;

	if (access(path, F_OK))
		return;
	if (is_trusted(input, path, true, &err))
		text = file_read_text(path, MAP_SIZE_MAX, &length, &err);
	if (text)
		parse(jit, pid, perf_map_parse, path, text, length);
	else
		notify(input->options->notice, "not using %s: %s", path, err.text);
}

void perf_jit_map(struct perf_jit *jit, s32 pid, const struct mapping *mapping)
{
	struct jit_process *process = process_of(jit, pid);

	if (!process->has_dump && !process->map_sought)
		read_map(jit, pid);
	process->map_sought = true;
	generated_map(&jit->generated, pid, mapping);
}

void perf_jit_read_dump(struct perf_jit *jit, s32 pid, const char *recorded)
{
	const struct input_options *options = jit->history->input->options;
	const char *path = path_of("%s%s", options->symfs ?: "", recorded);
	struct jit_process *process = process_of(jit, pid);
	struct image *file __free(image) = NULL;
	struct error err;

	if (process->has_dump)
		return;
	if (is_trusted(jit->history->input, path, false, &err))
		file = image_open(path, &err);
	process->has_dump = file;
	if (file)
		parse(jit, pid, jitdump_parse, path, file->data, file->size);
	else
		notify(options->notice, "not using %s: %s", path, err.text);
}
