/* SPDX-License-Identifier: MIT */
/* Lists the classes of counters, and the events in each class. */
#ifndef COUNTERS_CATALOG_H
#define COUNTERS_CATALOG_H

#include "counters/event.h"
#include "tracetool/pmc.h"

/* Lists of libtracetool's public structures. Each entry owns its strings. */
typedef VEC(struct tracetool_pmc_class) class_list;
typedef VEC(struct tracetool_pmc_name) event_names;

/* Returns the classes that this machine has. */
class_list catalog_classes(void);
/* @name may also be another processor that libpfm4 knows. */
int catalog_find(const char *name, struct tracetool_pmc_class *class, struct error *err);
event_names catalog_events(const char *class);
/*
 * Returns the events with @pattern in their names. If there are none, tries to encode @pattern
 * itself, which finds FreeBSD's spellings and names with qualifiers.
 */
event_names catalog_select(const char *class, const char *pattern);

void catalog_class_free(struct tracetool_pmc_class *class);
void catalog_classes_free(class_list *classes);
void catalog_events_free(event_names *names);

/* Appends the names closest to @name to @err. With none, appends advice if @unknown is set. */
void catalog_suggest(const char *name, bool unknown, struct error *err);

#endif
