/* SPDX-License-Identifier: MIT */
/* The classes of counters, and the events of each. */
#ifndef COUNTERS_CATALOG_H
#define COUNTERS_CATALOG_H

#include "counters/event.h"
#include "tracetool/pmc.h"

/* libtracetool's structures, which own their strings. */
typedef VEC(struct tracetool_pmc_class) class_list;
typedef VEC(struct tracetool_pmc_name) event_names;

/* This machine's. */
class_list catalog_classes(void);
/* @name may also be a processor that libpfm4 knows and this machine is not. */
int catalog_find(const char *name, struct tracetool_pmc_class *class, struct error *err);
event_names catalog_events(const char *class);
/*
 * Those with @pattern in their names. A name that is only FreeBSD's, or that has qualifiers,
 * matches none: it is encoded instead.
 */
event_names catalog_select(const char *class, const char *pattern);

void catalog_class_free(struct tracetool_pmc_class *class);
void catalog_classes_free(class_list *classes);
void catalog_events_free(event_names *names);

/* Adds to @err the names nearest to @name; or, if there are none and it is @unknown, advice. */
void catalog_suggest(const char *name, bool unknown, struct error *err);

#endif
