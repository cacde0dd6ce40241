/* SPDX-License-Identifier: MIT */
/* The events and samples of a capture file. */
#ifndef INPUT_CAPTURE_SAMPLES_H
#define INPUT_CAPTURE_SAMPLES_H

#include "input/capture/stream.h"
#include "input/input.h"

enum capture_result capture_event_read(struct input *input, const struct record *record);
enum capture_result capture_sample_read(struct input *input, const struct record *record);

#endif
