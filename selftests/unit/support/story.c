// SPDX-License-Identifier: MIT
#include "support/story.h"

#include <ctype.h>
#include <err.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/symbols.h"

#define TEXT_MAX 64

static char scratch[] = "/tmp/tracetool-test-XXXXXX";
static FILE *out;

void scratch_enter(void)
{
	if (!mkdtemp(scratch) || chdir(scratch))
		err(1, "%s", scratch);
	setenv("HOME", scratch, true);
	setenv("TMPDIR", scratch, true);
	unsetenv("PERF_BUILDID_DIR");
}

static int remove_one(const char *path, const struct stat *status __maybe_unused,
		      int type __maybe_unused, struct FTW *walk __maybe_unused)
{
	return remove(path);
}

void scratch_leave(void)
{
	nftw(scratch, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

void scratch_write(const char *path, const void *data, size_t size)
{
	char *copy = xstrdup(path);
	FILE *file;

	for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(copy, 0700);
	}
	free(copy);
	file = fopen(path, "we");
	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		err(1, "%s", path);
}

void scratch_text(const char *path, const char *text)
{
	scratch_write(path, text, strlen(text));
}

void scratch_assemble(const char *path, const char *command, const char *assembly)
{
	char *whole __free(memory) = xasprintf("%s -o '%s'", command, path);

	scratch_text(path, "");
	scratch_text("code.s", assembly);
	if (system(whole))
		errx(1, "%s failed", whole);
}

void scratch_build(const char *path, const char *flags, const char *assembly)
{
	char *command __free(memory) =
		xasprintf("aarch64-linux-gnu-gcc -nostdlib %s code.s", flags);

	scratch_assemble(path, command, assembly);
}

static void tell_notice(const char *text)
{
	fprintf(out, "notice: %s\n", text);
}

static void tell_source(const struct source *source)
{
	static const char *const protocols[] = { "etmv4", "ete", "etmv3", "ptm", "stm", "itm" };

	fprintf(out, "%s: %s, buffer %u, id %x, cpu %d\n", source->name,
		protocols[source->protocol], source->buffer, source->trace_id, source->cpu);
}

static void tell_probe(const struct story *story, const struct mapping *mapping, u64 address)
{
	const struct symbol *symbol;
	const u8 *code;
	size_t size;

	if (!mapping) {
		fputs(" -", out);
		return;
	}
	code = mapping_code(mapping, address, &size);
	symbol = code && story->symbols ?
			 symbols_find(mapping->image, mapping_offset(mapping, address)) :
			 NULL;
	if (!code)
		fprintf(out, " %s%c", mapping->image->name, mapping->image->mismatched ? '!' : '?');
	else if (symbol)
		fprintf(out, " %s", symbol_name(symbol));
	else if (story->words)
		fprintf(out, " %08x", load_le32(code));
	else
		fprintf(out, " %s+%" PRIx64, mapping->image->name,
			mapping_offset(mapping, address));
}

static void tell_probes(const struct story *story, struct input *input, s32 tid)
{
	struct thread_view view = machine_view(input->machine, tid == NO_TID ? story->tid : tid,
					       machine_epoch(input->machine));

	if (story->last_source.has_memory)
		view.user = story->last_source.memory[story->security][story->el];
	for (const u64 *at = story->probes; at < story->probes + ARRAY_SIZE(story->probes) && *at;
	     at++)
		tell_probe(story,
			   space_find(view.user, *at, NULL) ?: space_find(view.kernel, *at, NULL),
			   *at);
}

static void tell_chunk(const struct story *story, struct input *input, const struct chunk *chunk)
{
	static const char *const framings[] = { " unformatted", "", " tpiu", " dstream" };
	s32 tid = tid_is_several(chunk->tid) ? tid_of_several(chunk->tid) : chunk->tid;

	fprintf(out, "%u%c ", chunk->buffer, chunk->restart ? ':' : '+');
	if (chunk->size > TEXT_MAX || !isprint(chunk->data[0]))
		fprintf(out, "%zu bytes", chunk->size);
	else
		for (size_t i = 0; i < chunk->size; i++)
			fputc(isprint(chunk->data[i]) ? chunk->data[i] : '.', out);
	fputs(framings[chunk->framing], out);
	if (tid_is_several(chunk->tid))
		fprintf(out, " threads of %d", tid);
	else if (tid != NO_TID)
		fprintf(out, " tid %d", chunk->tid);
	if (chunk->lead.size)
		fprintf(out, " lead %x:%u", chunk->lead.trace_id, chunk->lead.size);
	tell_probes(story, input, tid);
	fputc('\n', out);
}

static void tell_item(struct story *story, struct input *input, const struct input_item *item)
{
	if (item->kind == ITEM_CHUNK) {
		tell_chunk(story, input, &item->chunk);
	} else if (item->kind == ITEM_GAP) {
		fprintf(out, "gap %s %" PRIu64 "\n", gap_text(item->gap.reason)->name,
			item->gap.bytes);
	} else if (item->kind == ITEM_SOURCE) {
		story->last_source = item->source;
		if (story->sources)
			tell_source(&item->source);
	}
}

const char *story_tell(struct story *story, const char *path)
{
	static char *text;
	struct input_item item;
	struct input *input;
	struct error error;
	size_t size;
	int ret = -1;

	free(text);
	out = allocated(open_memstream(&text, &size));
	story->options.notice = tell_notice;
	input = input_open(path, &story->options, &error);
	if (input) {
		while ((ret = input_next(input, &item, &error)) > 0)
			tell_item(story, input, &item);
		story->clock = input->clock;
		input_close(input);
	}
	if (ret)
		fprintf(out, "error: %s\n", error.text);
	fclose(out);
	return text;
}
