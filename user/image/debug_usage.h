/* SPDX-License-Identifier: MIT */
/* What came of each path that the user gave for debug files, so that an unused one can say why. */
#ifndef IMAGE_DEBUG_USAGE_H
#define IMAGE_DEBUG_USAGE_H

#include "base/error.h"

/* A path is tried for many images. The latest of these outcomes tells the user most. */
enum debug_outcome {
	OUTCOME_NOT_NEEDED,
	OUTCOME_NOTHING_THERE,
	OUTCOME_UNRELATED, /* it does not fit an image that it was hardly meant for */
	OUTCOME_SUPERSEDED,
	OUTCOME_REFUSED,
	OUTCOME_USED,
};

/* All zeros to begin with. */
struct debug_usage {
	enum debug_outcome outcome;
	struct error why;
};

/* Keeps the first reason for the most telling outcome. @usage may be NULL. */
#define debug_usage_note(usage, new_outcome, ...)                 \
	do {                                                      \
		if (debug_usage_raise(usage, new_outcome))        \
			error_format(&(usage)->why, __VA_ARGS__); \
	} while (0)

static inline bool debug_usage_raise(struct debug_usage *usage, enum debug_outcome outcome)
{
	if (!usage || usage->outcome >= outcome)
		return false;
	usage->outcome = outcome;
	return true;
}

#endif
