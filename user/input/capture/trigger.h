/* SPDX-License-Identifier: MIT */
/* The records that only a flight recording has. */
#ifndef INPUT_CAPTURE_TRIGGER_H
#define INPUT_CAPTURE_TRIGGER_H

#include "input/capture/images.h"
#include "input/input.h"

enum capture_result capture_trigger_read(struct input *input, const struct record *record);
enum capture_result capture_probe_read(struct input *input, const struct capture_images *images,
				       const struct record *record);

#endif
