// SPDX-License-Identifier: MIT
/* libtracetool's sessions, samples and lists. */
#include "counters/backend.h"

#include <errno.h>

#include "base/text.h"
#include "counters/catalog.h"
#include "counters/library.h"
#include "uapi/linux/tracetool.h"

#define DEFAULT_BUFFER_SIZE MIB

__thread struct error pmc_error;

const char *tracetool_pmc_error(void)
{
	return text_clean(pmc_error.text);
}

int tracetool_pmc_open(struct tracetool_pmc_session **session, enum tracetool_pmc_backend backend,
		       size_t buffer_size)
{
	size_t size = buffer_size ?: DEFAULT_BUFFER_SIZE;
	int ret;

	*session = NULL;
	if (size < TRACETOOL_RING_SIZE_MIN || size > TRACETOOL_RING_SIZE_MAX || size & (size - 1))
		return fail_code(
			&pmc_error, EINVAL,
			"a buffer of %zu bytes is not possible: use a power of two from 64 KiB to 1 GiB",
			size);
	if (backend > TRACETOOL_PMC_PERF)
		return fail_code(&pmc_error, EINVAL, "there is no backend %u", backend);
	if (backend == TRACETOOL_PMC_PERF)
		return pmc_perf_open(session, size, &pmc_error);
	ret = pmc_module_open(session, size, &pmc_error);
	return ret && backend == TRACETOOL_PMC_AUTO ? pmc_perf_open(session, size, &pmc_error) :
						      ret;
}

void tracetool_pmc_close(struct tracetool_pmc_session *session)
{
	if (!session)
		return;
	while (session->pmcs.count)
		tracetool_pmc_release(*vec_last(&session->pmcs));
	vec_free(&session->pmcs);
	session->backend->close(session);
}

enum tracetool_pmc_backend tracetool_pmc_backend_of(const struct tracetool_pmc_session *session)
{
	return session->backend->kind;
}

const struct tracetool_pmc_sample *tracetool_pmc_next_sample(struct tracetool_pmc_session *session)
{
	return session->backend->next(session) ? &session->sample : NULL;
}

int tracetool_pmc_fd(const struct tracetool_pmc_session *session)
{
	return session->fd;
}

int tracetool_pmc_for_each_class(int (*visit)(const struct tracetool_pmc_class *pmc_class,
					      void *context),
				 void *context)
{
	class_list classes = catalog_classes();
	int ret = 0;

	vec_for_each(class, &classes)
		ret = ret ?: visit(class, context);
	catalog_classes_free(&classes);
	return ret;
}

int tracetool_pmc_for_each_event(const char *class_name,
				 int (*visit)(const struct tracetool_pmc_name *event,
					      void *context),
				 void *context)
{
	struct tracetool_pmc_class class;
	int ret = catalog_find(class_name, &class, &pmc_error);
	event_names names;

	if (ret)
		return ret;
	names = catalog_events(class.name);
	vec_for_each(name, &names)
		ret = ret ?: visit(name, context);
	catalog_events_free(&names);
	catalog_class_free(&class);
	return ret;
}
