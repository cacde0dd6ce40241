// SPDX-License-Identifier: MIT
#include "counters/admission.h"

#include <errno.h>

#include "uapi/linux/tracetool.h"

static int try_event(struct tracetool_pmc_session *session, const struct pmc_event *event)
{
	const struct tracetool_pmc_options options = { .flags = TRACETOOL_PMC_MULTIPLEX };
	struct tracetool_pmc *pmc;
	int ret = pmc_allocate(session, &pmc, event, &options);

	tracetool_pmc_release(pmc);
	return ret;
}

/* With :u these would always be 0. */
static bool happens_in_kernel(const struct pmc_event *event)
{
	return !strcmp(event->generic, "context-switches") ||
	       !strcmp(event->generic, "cpu-migrations");
}

/* An uncore event needs a CPU, so it is tried only when it is used. */
static int admit(struct tracetool_pmc_session *session, struct pmc_event *event, bool *restricted)
{
	int ret = event->uncore ? 0 : try_event(session, event);

	if (ret != -EACCES || happens_in_kernel(event) || !event_restrict_to_user(event))
		return ret;
	*restricted = true;
	return try_event(session, event);
}

static int admit_all(struct tracetool_pmc_session *session, struct pmc_events *events,
		     bool optional, notice_fn *notice, struct error *err)
{
	struct pmc_events kept = { 0 };
	bool restricted = false;
	int ret = 0;

	vec_for_each(event, &events->list) {
		if (optional || !ret)
			ret = pmc_check(admit(session, event, &restricted), err);
		if (ret)
			event_free(event);
		else
			vec_push(&kept.list, *event);
	}
	vec_free(&events->list);
	*events = kept;
	if (ret && (!optional || !kept.list.count))
		return ret;
	if (restricted)
		notify(notice, "counting user space only (:u): counting the kernel needs root");
	return 0;
}

int admit_events(struct pmc_events *events, bool optional, enum tracetool_pmc_backend *backend,
		 notice_fn *notice, struct error *err)
{
	struct tracetool_pmc_session *session;
	char *no_module __free(memory) = NULL;
	bool fell_back;
	int ret = tracetool_pmc_open(&session, *backend, TRACETOOL_RING_SIZE_MIN);

	if (ret)
		return pmc_check(ret, err);
	/* Leave out the remedy, since nothing is wrong. */
	no_module = error_cause(&pmc_error);
	fell_back = *backend == TRACETOOL_PMC_AUTO;
	*backend = tracetool_pmc_backend_of(session);
	ret = admit_all(session, events, optional, notice, err);
	if (!ret && fell_back && *backend == TRACETOOL_PMC_PERF)
		notify(notice, "counting with perf_event_open (%s)", no_module);
	tracetool_pmc_close(session);
	return ret;
}
