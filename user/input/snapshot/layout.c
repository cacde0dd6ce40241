// SPDX-License-Identifier: MIT
#include "input/snapshot/layout.h"

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "input/snapshot/devices.h"
#include "input/snapshot/dumps.h"
#include "base/file.h"
#include "input/snapshot/path.h"

#define BUFFERS_MAX 512
#define FILES_MAX 4096
#define SOURCES_MAX 4096
/* These lists are searched once for every source or buffer, so limit their length. */
#define PAIR_LENGTH_MAX 256

struct loader {
	struct snapshot_layout *layout;
	struct input *input;
	const char *directory;
	struct ini snapshot, trace;
	struct devices devices;
	struct dumps dumps;
	VEC(const struct ini_section *) buffers; /* all of them */
	VEC(const char *)
	destinations; /* the buffers that each device writes to, or NULL for the only one */
	size_t files;
};

static const char *buffer_name(const struct ini_section *buffer)
{
	return ini_value(buffer, "name") ?: buffer->name;
}

static int list_buffers(struct loader *loader, struct error *err)
{
	const char *text = ini_value(ini_section(&loader->trace, "trace_buffers"), "buffers");
	char *copy = xstrdup(text ?: ""), *list = copy, *name;
	int ret = 0;

	while (!ret && (name = ini_list_next(&list))) {
		vec_push(&loader->buffers, ini_section(&loader->trace, name));
		if (!ini_value(*vec_last(&loader->buffers), "file"))
			ret = fail(err, "no section [%s] gives that buffer's file=", name);
		else if (loader->buffers.count > BUFFERS_MAX)
			ret = fail_limit(err, BUFFERS_MAX, "buffers");
	}
	free(copy);
	if (!ret && !loader->buffers.count)
		ret = fail(err, "[trace_buffers] lists no buffers=, so there is no trace");
	return ret ? fail_in(err, "%s", loader->trace.name) : 0;
}

static int framing_read(const struct ini_section *section, enum framing *framing, struct error *err)
{
	const char *format = ini_value(section, "format") ?: "coresight";

	if (!strcasecmp(format, "coresight"))
		*framing = FRAMING_MEMORY;
	else if (!strcasecmp(format, "source_data"))
		*framing = FRAMING_NONE;
	else if (!strcasecmp(format, "dstream_coresight"))
		*framing = FRAMING_DSTREAM;
	else
		return fail(err, "format \"%s\" is not coresight, source_data or dstream_coresight",
			    format);
	return 0;
}

static int add_file(struct loader *loader, struct snapshot_buffer *buffer, const char *name,
		    struct error *err)
{
	char *path = snapshot_path(loader->directory, name);
	u64 size;
	int fd = file_open_regular(path, &size, err);

	vec_push(&buffer->paths, path);
	if (fd < 0)
		return -1;
	close(fd);
	buffer->size += size;
	return ++loader->files > FILES_MAX ? fail_limit(err, FILES_MAX, "files of trace") : 0;
}

static int add_files(struct loader *loader, struct snapshot_buffer *buffer, const char *text,
		     struct error *err)
{
	char *copy = xstrdup(text), *list = copy, *name;
	int ret = 0;

	if (snapshot_has(loader->directory, text))
		ret = add_file(loader, buffer, text, err);
	else
		while (!ret && (name = ini_list_next(&list)))
			ret = add_file(loader, buffer, name, err);
	free(copy);
	return ret;
}

/* A key may name one of a unit's streams. Stream 0 is instruction trace. */
static bool key_names_unit(const char *key, const struct device *unit)
{
	size_t length = strlen(unit->name);

	return !strncasecmp(key, unit->name, length) &&
	       (!key[length] || !strcasecmp(key + length, "(stream:0)"));
}

static int check_pairs(const struct ini *trace, const char *name, struct error *err)
{
	vec_for_each(pair, &ini_section(trace, name)->entries)
		if (strlen(pair->value) > PAIR_LENGTH_MAX)
			return fail(err, "%s: a list in [%s] exceeds the limit of %d bytes",
				    trace->name, name, PAIR_LENGTH_MAX);
	return 0;
}

static void find_destinations(struct loader *loader)
{
	const struct ini_section *pairs = ini_section(&loader->trace, "source_buffers");

	vec_for_each(unit, &loader->devices.all) {
		/* The section is optional where there is no choice. */
		const char *destination =
			!pairs->entries.count && loader->buffers.count == 1 ? NULL : "";

		vec_for_each(pair, &pairs->entries)
			if (!*destination && key_names_unit(pair->key, unit))
				destination = pair->value;
		vec_push(&loader->destinations, destination);
	}
}

static bool writes_to(const struct loader *loader, const struct device *unit, const char *buffer)
{
	const char *destination = loader->destinations.at[unit - loader->devices.all.at];

	return !destination || ini_list_has(destination, buffer);
}

/*
 * Snapshots often list shared code under only one core, and OpenCSD pools the dumps of all of a
 * buffer's cores. So each core sees its own dumps on top of that pool.
 */
static int give_memory(struct loader *loader, struct source *sources,
		       const struct device *const *cores, size_t count, struct error *err)
{
	struct source pool = { 0 };

	for (size_t i = count; i--;)
		if (cores[i] && dumps_lay(&loader->dumps, &cores[i]->ini, &pool, err))
			return -1;
	for (size_t i = 0; i < count; i++) {
		sources[i].has_memory = true;
		memcpy(sources[i].memory, pool.memory, sizeof(pool.memory));
		if (cores[i] && dumps_lay(&loader->dumps, &cores[i]->ini, &sources[i], err))
			return -1;
	}
	return 0;
}

static int add_sources(struct loader *loader, const char *name, struct error *err)
{
	const struct ini_section *pairs = ini_section(&loader->trace, "core_trace_sources");
	struct snapshot_layout *layout = loader->layout;
	struct snapshot_buffer *buffer = vec_last(&layout->buffers);
	notice_fn *notice = loader->input->options->notice;
	VEC(const struct device *) cores = { 0 };
	int ret = 0;

	vec_for_each(unit, &loader->devices.all) {
		struct source source = { .buffer = layout->buffers.count - 1 };

		if (ret || !writes_to(loader, unit, name) ||
		    !device_protocol(unit, &source.protocol))
			continue;
		if (buffer->framing == FRAMING_NONE && cores.count) {
			notify(notice,
			       "buffer %s has no formatter frames, so it can hold only one source: ignoring %s",
			       name, unit->name);
			continue;
		}
		vec_push(&cores, devices_core_of(&loader->devices, pairs, unit));
		ret = device_describe(unit, *vec_last(&cores), &source, notice, err);
		buffer->has_timestamps |= source_has_timestamps(&source);
		vec_push(&layout->sources, source);
		if (layout->sources.count > SOURCES_MAX)
			ret = fail_limit(err, SOURCES_MAX, "trace sources");
	}
	if (!cores.count)
		notify(notice, "[source_buffers] gives buffer %s no ETM, ETE, PTM, STM or ITM",
		       name);
	else if (!ret)
		ret = give_memory(loader, layout->sources.at + layout->sources.count - cores.count,
				  cores.at, cores.count, err);
	vec_free(&cores);
	return ret;
}

static int add_buffer(struct loader *loader, const struct ini_section *section, struct error *err)
{
	struct snapshot_buffer *buffer;

	vec_push(&loader->layout->buffers, (struct snapshot_buffer){ 0 });
	buffer = vec_last(&loader->layout->buffers);
	if (framing_read(section, &buffer->framing, err) ||
	    add_files(loader, buffer, ini_value(section, "file"), err))
		return fail_in(err, "buffer %s", buffer_name(section));
	return add_sources(loader, buffer_name(section), err);
}

static int fail_unknown_buffer(const struct loader *loader, const char *wanted, struct error *err)
{
	char names[sizeof(err->text) / 2] = "";

	vec_for_each(section, &loader->buffers) {
		size_t length = strlen(names);

		snprintf(names + length, sizeof(names) - length, "%s%s", length ? ", " : "",
			 buffer_name(*section));
	}
	return fail(err, "no buffer is named %s: the snapshot has %s", wanted, names);
}

static int add_buffers(struct loader *loader, struct error *err)
{
	const char *wanted = loader->input->options->buffer;

	vec_for_each(section, &loader->buffers)
		if ((!wanted || !strcasecmp(wanted, buffer_name(*section))) &&
		    add_buffer(loader, *section, err))
			return -1;
	return loader->layout->buffers.count ? 0 : fail_unknown_buffer(loader, wanted, err);
}

static void clock_read(const struct ini *trace, struct input *input)
{
	const char *text = ini_value(ini_section(trace, "timestamp"), "frequency");
	u64 hertz;

	if (text && text_to_number(text, &hertz) && hertz)
		input->clock = trace_clock_of(hertz, 0, 0);
	else if (text)
		notify(input->options->notice,
		       "%s: frequency \"%s\" is not a number of hertz, so times are in ticks",
		       trace->name, text);
}

static int load(struct loader *loader, struct error *err)
{
	const char *metadata;

	if (ini_load(&loader->snapshot, loader->directory, SNAPSHOT_INI, err))
		return -1;
	metadata = ini_value(ini_section(&loader->snapshot, "trace"), "metadata");
	if (!metadata)
		return fail(err, SNAPSHOT_INI " has no [trace] metadata=, so there is no trace");
	if (ini_load(&loader->trace, loader->directory, metadata, err) ||
	    list_buffers(loader, err) || check_pairs(&loader->trace, "source_buffers", err) ||
	    check_pairs(&loader->trace, "core_trace_sources", err) ||
	    devices_load(&loader->devices, loader->directory,
			 ini_section(&loader->snapshot, "device_list"),
			 loader->input->options->notice, err))
		return -1;
	find_destinations(loader);
	clock_read(&loader->trace, loader->input);
	return add_buffers(loader, err);
}

int snapshot_layout_read(struct snapshot_layout *layout, struct input *input, const char *directory,
			 struct error *err)
{
	struct loader loader = { .layout = layout, .input = input, .directory = directory };
	int ret;

	dumps_init(&loader.dumps, input, directory);
	ret = load(&loader, err);
	dumps_free(&loader.dumps);
	vec_free(&loader.destinations);
	vec_free(&loader.buffers);
	devices_free(&loader.devices);
	ini_free(&loader.trace);
	ini_free(&loader.snapshot);
	return ret;
}

void snapshot_layout_free(struct snapshot_layout *layout)
{
	vec_for_each(buffer, &layout->buffers) {
		vec_for_each(path, &buffer->paths)
			free(*path);
		vec_free(&buffer->paths);
	}
	vec_free(&layout->buffers);
	vec_free(&layout->sources);
}
