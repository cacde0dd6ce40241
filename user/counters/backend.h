/* SPDX-License-Identifier: MIT */
/* The interface of a counter backend. It handles threads; attach.c handles processes. */
#ifndef COUNTERS_BACKEND_H
#define COUNTERS_BACKEND_H

#include "base/procfs.h"
#include "counters/event.h"
#include "tracetool/pmc.h"

struct tracetool_pmc_session {
	const struct pmc_backend *backend;
	int fd;
	VEC(struct tracetool_pmc *) pmcs;
	struct tracetool_pmc_sample sample;
};

struct tracetool_pmc {
	struct tracetool_pmc_session *session;
	struct pmc_event event; /* at system scope, only the parts for its CPU */
	struct tracetool_pmc_options options;
	u32 id;
	bool running, ever_attached;
	VEC(struct pmc_target {
		s32 id;
		id_list threads;
	})
	targets;
	bool several_events; /* a thread has several perf events, which cannot be read atomically */
	void *state;	     /* private to the backend */
};

/* Failures are negative errnos. allocate() and attach() return the kernel's errno unchanged. */
struct pmc_backend {
	enum tracetool_pmc_backend kind;
	int (*allocate)(struct tracetool_pmc *pmc, struct error *err);
	void (*release)(struct tracetool_pmc *pmc);
	int (*attach)(struct tracetool_pmc *pmc, s32 tid, struct error *err);
	int (*detach)(struct tracetool_pmc *pmc, s32 tid, struct error *err);
	int (*run)(struct tracetool_pmc *pmc, bool running, struct error *err);
	/* Fills in @count, except its state. If @value is not NULL, also sets the counter. */
	int (*read)(struct tracetool_pmc *pmc, const u64 *value, struct tracetool_pmc_count *count,
		    struct error *err);
	/* Fills in session->sample. */
	bool (*next)(struct tracetool_pmc_session *session);
	void (*close)(struct tracetool_pmc_session *session);
};

int pmc_module_open(struct tracetool_pmc_session **session, size_t buffer_size, struct error *err);
int pmc_perf_open(struct tracetool_pmc_session **session, size_t buffer_size, struct error *err);

static inline bool pmc_has(const struct tracetool_pmc *pmc, u32 flag)
{
	return pmc->options.flags & flag;
}

#endif
