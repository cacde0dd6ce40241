// SPDX-License-Identifier: MIT
/*
 * usage: lengthen CAPTURE OUTPUT BYTES [compress]
 *
 * Writes a capture with at least BYTES of trace, and prints its bytes of trace and of images.
 * Each run of TRACE and SWITCH records is repeated where it stands, so that it meets the same
 * address spaces. Checksums depend on the offset, so the records cannot simply be copied.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/writer.h"
#include "image/image.h"

struct totals {
	u64 trace, images;
};

typedef VEC(struct record) records_t;

static records_t records_split(const struct image *file)
{
	records_t records = { 0 };
	struct ttr_header header;

	for (size_t at = sizeof(struct ttr_file_header); at < file->size; at += header.size) {
		const u8 *fixed = file->data + at + sizeof(header);

		if (file->size - at < sizeof(header))
			errx(1, "%s is cut short", file->name);
		memcpy(&header, file->data + at, sizeof(header));
		if (!record_fits(&header, file->size - at))
			errx(1, "%s is not a whole capture", file->name);
		vec_push(&records, record_of(&header, fixed));
	}
	return records;
}

static bool record_is(const struct record *record, enum ttr_type type)
{
	return (record->type & ~TTR_REQUIRED) == type;
}

static struct totals records_total(const records_t *records)
{
	struct totals totals = { 0 };

	vec_for_each(record, records) {
		if (record_is(record, TTR_TRACE))
			totals.trace += record->tail_size;
		if (record_is(record, TTR_IMAGE_DATA))
			totals.images += record_fixed(record, struct ttr_image_data).size;
	}
	return totals;
}

static void records_write(const records_t *records, struct writer *writer, u64 times)
{
	const struct record *run = records->at;

	vec_for_each(record, records) {
		if (record_is(record, TTR_TRACE) || record_is(record, TTR_SWITCH))
			continue;
		for (u64 i = 0; i < times; i++)
			for (const struct record *again = run; again < record; again++)
				writer_put(writer, again);
		writer_put(writer, record);
		run = record + 1;
	}
	writer_flush(writer);
}

int main(int argc, char **argv)
{
	struct writer writer;
	struct totals totals;
	struct error error;
	struct image *file;
	records_t records;
	u64 times;
	int fd;

	if (argc != 4 && argc != 5)
		errx(2, "usage: lengthen CAPTURE OUTPUT BYTES [compress]");
	file = image_new(argv[1]);
	if (image_load(file, argv[1], &error))
		errx(1, "%s", error.text);
	records = records_split(file);
	totals = records_total(&records);
	if (!totals.trace)
		errx(1, "%s has no trace", argv[1]);
	times = (strtoull(argv[3], NULL, 0) + totals.trace - 1) / totals.trace;

	fd = creat(argv[2], S_IRUSR | S_IWUSR);
	if (fd < 0)
		err(1, "cannot create %s", argv[2]);
	writer_init(&writer, fd);
	if (argv[4])
		writer_compress(&writer);
	records_write(&records, &writer, times);
	if (writer.error)
		errx(1, "cannot write %s: %s", argv[2], strerror(writer.error));
	printf("%" PRIu64 " %" PRIu64 "\n", totals.trace * times, totals.images);
	writer_free(&writer);
	vec_free(&records);
	image_free(file);
	return close(fd);
}
