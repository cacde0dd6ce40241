// SPDX-License-Identifier: MIT
#include "support/capture_file.h"

#include <stdio.h>
#include <sys/mman.h>

int capture_file_new(void)
{
	return memfd_create("capture", MFD_CLOEXEC);
}

void capture_file_put_image(struct spool *spool, u32 number, const char *name, const void *data,
			    u32 size)
{
	struct ttr_image_end end = { number, size ? TTR_IMAGE_WHOLE : TTR_IMAGE_NO_FILE };
	struct ttr_image_data piece = { .image = number, .size = size };

	spool_put(spool, RECORD(TTR_IMAGE, 0, &(struct ttr_image){ size }, .tail = name,
				.tail_size = strlen(name)));
	if (size)
		spool_put(spool,
			  RECORD(TTR_IMAGE_DATA, 0, &piece, .tail = data, .tail_size = size));
	spool_put(spool, RECORD(TTR_IMAGE_END, 0, &end));
}

void capture_file_put_etm(struct spool *spool, int cpu)
{
	static const struct ttr_register registers[] = { { TTR_TRCIDR2, 0x488 },
							 { TTR_TRCIDR1, 0x4100f403 },
							 { TTR_TRCCONFIGR, 0x41 } };
	struct ttr_source source = { cpu, cpu, 0x10 + cpu, TTR_PROTOCOL_ETMV4,
				     TTR_TID_IN_CONTEXT_ID };

	spool_put(spool, RECORD(TTR_SOURCE, 0, &source, .tail = registers,
				.tail_size = sizeof(registers)));
}

struct input *capture_file_open(int fd, struct error *err)
{
	static const struct input_options options;
	static char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return input_open(path, &options, err);
}

static void tell_chunk(FILE *out, struct machine *machine, const struct chunk *chunk)
{
	struct thread_view view = machine_view(machine, chunk->tid, machine_epoch(machine));

	fprintf(out, "%s %.*s", chunk->restart ? "trace" : "more", (int)min(chunk->size, 16),
		chunk->data);
	if (view.thread)
		fprintf(out, " in %s:", view.thread->name);
	for (u64 address = 0x1000; view.thread && address <= 0x3000; address += 0x1000) {
		const struct mapping *mapping = space_find(view.user, address, NULL);

		fprintf(out, " %s", mapping ? mapping->image->name : "-");
	}
	fputc('\n', out);
}

static int tell_items(FILE *out, struct input *input, struct error *err)
{
	struct input_item item;
	int ret;

	while ((ret = input_next(input, &item, err)) > 0) {
		if (item.kind == ITEM_SOURCE)
			fprintf(out, "source %s\n", item.source.name);
		else if (item.kind == ITEM_GAP)
			fprintf(out, "gap %s\n", gap_text(item.gap.reason)->name);
		else if (item.kind == ITEM_CHUNK)
			tell_chunk(out, input->machine, &item.chunk);
	}
	return ret;
}

const char *capture_file_story(int fd)
{
	static char story[64 * KIB];
	FILE *out = allocated(fmemopen(story, sizeof(story), "w"));
	struct error err;
	struct input *input = capture_file_open(fd, &err);

	story[0] = '\0';
	/* Without the path that begins it. */
	if (!input || tell_items(out, input, &err))
		fprintf(out, "error%s\n", strpbrk(err.text, ": "));
	if (input)
		input_close(input);
	fclose(out);
	return story;
}
