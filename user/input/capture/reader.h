/* SPDX-License-Identifier: MIT */
/* The state of a capture that is being read, and the readers of its records. */
#ifndef INPUT_CAPTURE_READER_H
#define INPUT_CAPTURE_READER_H

#include "input/capture/images.h"
#include "input/capture/spe.h"
#include "input/capture/switches.h"
#include "input/generated.h"

struct capture_reader {
	struct capture_stream stream;
	struct capture_images images;
	struct capture_switches switches;
	struct capture_spe spe;
	struct generated generated;
	bool has_functions; /* they were all read in advance */
	/* The result of reading up to the first item, which capture_open() does. */
	enum capture_result first;
	struct input_item first_item;
	struct error first_error;
	bool has_bad_function;
	bool is_open, has_trace, has_end, finished;
	bool has_timestamps;
	struct trace_clock counter; /* the CPU's, which the timestamps may well be */
	u64 held, losses;
	u8 segments_to_loss; /* counts down to the segment after one whose end is lost */
	u64 trace_time;	     /* the end of the last trace */
	char backend[16];
	u64 callers[SAMPLE_CALLERS_MAX]; /* of the last sample */
	struct branch_record branches[SAMPLE_BRANCHES_MAX];
};

/* Each of these updates @input, whose reader is a struct capture_reader, or fills in @item. */
enum capture_result capture_read_record(struct input *input, const struct record *record,
					struct input_item *item, struct error *err);
void capture_read_function(struct input *input, const struct record *record);

enum capture_result capture_read_source(struct input *input, const struct record *record,
					struct input_item *item, struct error *err);
void capture_read_clock(struct input *input, const struct record *record);
enum capture_result capture_read_trace(struct input *input, const struct record *record,
				       struct input_item *item, struct error *err);
enum capture_result capture_read_gap(struct input *input, const struct record *record,
				     struct input_item *item);

enum capture_result capture_read_trigger(struct input *input, const struct record *record);
enum capture_result capture_read_probe(struct input *input, const struct record *record);

#endif
