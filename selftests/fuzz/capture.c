// SPDX-License-Identifier: MIT
/* A view, a version, and records. Sizes and checksums are made here, or few would be right. */
#include "format/record.h"
#include "sandbox.h"
#include "views.h"

typedef VEC(u8) file_t;

static void put_record(file_t *file, struct part part)
{
	struct record_case head = part_take_as(&part, struct record_case);
	size_t fixed_size = min(head.fixed_size, part.size);
	struct record record = { .type = head.type,
				 .time = head.time,
				 .fixed = part.data,
				 .fixed_size = fixed_size,
				 .tail = part.data + fixed_size,
				 .tail_size = part.size - fixed_size };
	struct ttr_header header = record_header(&record, file->count);

	if (head.type)
		vec_append(file, &header, sizeof(header));
	vec_append(file, part.data, part.size);
}

void fuzz(struct part input)
{
	struct view view = { .kind = part_take_as(&input, u8) };
	struct ttr_file_header header = record_file_header(part_take_as(&input, u8));
	file_t file = { 0 };

	vec_append(&file, &header, sizeof(header));
	while (input.size)
		put_record(&file, part_next(&input));
	sandbox_put("capture.ttr", (struct part){ file.at, file.count });
	vec_free(&file);
	view_path(&view, "capture.ttr", &(struct input_options){ 0 });
}
