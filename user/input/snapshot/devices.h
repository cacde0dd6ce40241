/* SPDX-License-Identifier: MIT */
/* A snapshot's cores and trace sources, each described by one ini file. */
#ifndef INPUT_SNAPSHOT_DEVICES_H
#define INPUT_SNAPSHOT_DEVICES_H

#include "input/snapshot/ini_file.h"
#include "protocol/source.h"

struct device {
	struct ini ini;
	const char *name, *class, *type, *location; /* empty if not given */
	s32 cpu;				    /* of a core; otherwise NO_CPU */
};

struct devices {
	VEC(struct device) all;
};

/* Loads the files that @list names. A missing file causes only a notice. */
int devices_load(struct devices *devices, const char *directory, const struct ini_section *list,
		 notice_fn *notice, struct error *err);
void devices_free(struct devices *devices);

/* The core that @pairs, the [core_trace_sources] section, gives @unit; or NULL. */
const struct device *devices_core_of(const struct devices *devices, const struct ini_section *pairs,
				     const struct device *unit);

/* False if @unit is no trace source of a kind that is known. */
bool device_protocol(const struct device *unit, enum protocol *protocol);
/* Fills in @source, whose protocol is set, except for its buffer and memory. @core may be NULL. */
int device_describe(const struct device *unit, const struct device *core, struct source *source,
		    notice_fn *notice, struct error *err);

#endif
