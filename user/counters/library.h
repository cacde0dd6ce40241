/* SPDX-License-Identifier: MIT */
/* What the tool uses of libtracetool beyond its public interface. */
#ifndef COUNTERS_LIBRARY_H
#define COUNTERS_LIBRARY_H

#include "counters/event.h"
#include "tracetool/pmc.h"

/* The text of tracetool_pmc_error(). */
extern __thread struct error pmc_error;

/* tracetool_pmc_allocate() for an event that has been parsed. It is copied. */
int pmc_allocate(struct tracetool_pmc_session *session, struct tracetool_pmc **pmc,
		 const struct pmc_event *event, const struct tracetool_pmc_options *options);

/* Returns @ret, and on failure copies the library's message to @err. */
static inline int pmc_check(int ret, struct error *err)
{
	if (ret)
		*err = pmc_error;
	return ret;
}

#endif
