/* SPDX-License-Identifier: MIT */
/* What a snapshot's ini files say: its buffers, and the sources that wrote to them. */
#ifndef INPUT_SNAPSHOT_LAYOUT_H
#define INPUT_SNAPSHOT_LAYOUT_H

#include "input/input.h"

#define SNAPSHOT_INI "snapshot.ini"

struct snapshot_buffer {
	enum framing framing;
	VEC(char *) paths; /* the files that hold it, in order */
	u64 size;
	bool has_timestamps;
};

struct snapshot_layout {
	VEC(struct snapshot_buffer) buffers; /* those that the options select */
	VEC(struct source) sources;
};

/* Also sets input->clock. @layout needs freeing after a failure too. */
int snapshot_layout_read(struct snapshot_layout *layout, struct input *input, const char *directory,
			 struct error *err);
void snapshot_layout_free(struct snapshot_layout *layout);

#endif
