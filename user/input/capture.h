/* SPDX-License-Identifier: MIT */
#ifndef INPUT_CAPTURE_H
#define INPUT_CAPTURE_H

#include "input/format.h"

/* The files that `tracetool capture` writes. */
extern const struct input_format capture_format;

#endif
