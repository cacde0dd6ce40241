// SPDX-License-Identifier: MIT
/* The counter backend that uses tracetool.ko. */
#include <errno.h>

#include "counters/backend.h"
#include "module/session.h"
#include "uapi/linux/tracetool_pmc.h"

struct module_backend {
	struct tracetool_pmc_session session;
	struct module_session module;
};

static struct module_session *module_of(struct tracetool_pmc_session *session)
{
	return &container_of(session, struct module_backend, session)->module;
}

static struct nlmsghdr *begin(struct tracetool_pmc *pmc, enum tracetool_command command)
{
	struct nlmsghdr *request = module_begin(module_of(pmc->session), command);

	mnl_attr_put_u32(request, TRACETOOL_PMC_A_ID, pmc->id);
	return request;
}

static int send_plain(struct tracetool_pmc *pmc, struct error *err)
{
	return module_send(module_of(pmc->session), NULL, NULL, err);
}

static void put_events(struct nlmsghdr *request, const struct pmc_event *event)
{
	struct tracetool_pmc_event events[TRACETOOL_PMC_EVENTS_MAX];

	for (size_t i = 0; i < event->parts.count; i++) {
		const struct perf_event_attr *attr = &event->parts.at[i].attr;

		events[i] = (struct tracetool_pmc_event){
			.type = attr->type,
			.exclude = (attr->exclude_user ? TRACETOOL_PMC_EXCLUDE_USER : 0) |
				   (attr->exclude_kernel ? TRACETOOL_PMC_EXCLUDE_KERNEL : 0) |
				   (attr->exclude_hv ? TRACETOOL_PMC_EXCLUDE_HV : 0),
			.config = attr->config,
			.config1 = attr->config1,
			.config2 = attr->config2,
		};
	}
	mnl_attr_put(request, TRACETOOL_PMC_A_EVENTS, event->parts.count * sizeof(*events), events);
}

static u32 flags_of(const struct tracetool_pmc *pmc)
{
	return (pmc->options.scope == TRACETOOL_PMC_PROCESS ? TRACETOOL_PMC_F_THREADS : 0) |
	       (pmc_has(pmc, TRACETOOL_PMC_DESCENDANTS) ? TRACETOOL_PMC_F_DESCENDANTS : 0) |
	       (pmc_has(pmc, TRACETOOL_PMC_ON_EXEC) ? TRACETOOL_PMC_F_ON_EXEC : 0) |
	       (pmc_has(pmc, TRACETOOL_PMC_FREQUENCY) ? TRACETOOL_PMC_F_FREQUENCY : 0);
}

static int read_id(const struct nlattr *attribute, void *pmc)
{
	if (mnl_attr_get_type(attribute) == TRACETOOL_PMC_A_ID)
		((struct tracetool_pmc *)pmc)->id = mnl_attr_get_u32(attribute);
	return MNL_CB_OK;
}

static int module_allocate(struct tracetool_pmc *pmc, struct error *err)
{
	struct module_session *module = module_of(pmc->session);
	struct nlmsghdr *request = module_begin(module, TRACETOOL_CMD_PMC_ALLOCATE);

	if (pmc->event.parts.count > TRACETOOL_PMC_EVENTS_MAX)
		return -E2BIG;
	put_events(request, &pmc->event);
	mnl_attr_put_u32(request, TRACETOOL_PMC_A_FLAGS, flags_of(pmc));
	if (pmc->options.scope == TRACETOOL_PMC_SYSTEM)
		mnl_attr_put_u32(request, TRACETOOL_PMC_A_CPU, pmc->options.cpu);
	if (pmc->options.mode == TRACETOOL_PMC_SAMPLING)
		mnl_attr_put_u64(request, TRACETOOL_PMC_A_PERIOD, pmc->options.period);
	pmc->several_events = pmc->event.parts.count > 1;
	return module_send(module, read_id, pmc, err);
}

static void module_release(struct tracetool_pmc *pmc)
{
	begin(pmc, TRACETOOL_CMD_PMC_RELEASE);
	send_plain(pmc, ERROR_IGNORED);
}

static int module_attach(struct tracetool_pmc *pmc, s32 tid, struct error *err)
{
	mnl_attr_put_u32(begin(pmc, TRACETOOL_CMD_PMC_ATTACH), TRACETOOL_PMC_A_TID, tid);
	return send_plain(pmc, err);
}

static int module_detach(struct tracetool_pmc *pmc, s32 tid, struct error *err)
{
	mnl_attr_put_u32(begin(pmc, TRACETOOL_CMD_PMC_DETACH), TRACETOOL_PMC_A_TID, tid);
	return send_plain(pmc, err);
}

static int module_run(struct tracetool_pmc *pmc, bool running, struct error *err)
{
	begin(pmc, running ? TRACETOOL_CMD_PMC_START : TRACETOOL_CMD_PMC_STOP);
	return send_plain(pmc, err);
}

static int read_count(const struct nlattr *attribute, void *context)
{
	struct tracetool_pmc_count *count = context;
	u64 *const fields[] = {
		[TRACETOOL_PMC_A_VALUE] = &count->value,
		[TRACETOOL_PMC_A_TIME_ENABLED] = &count->time_enabled,
		[TRACETOOL_PMC_A_TIME_RUNNING] = &count->time_running,
		[TRACETOOL_PMC_A_LOST] = &count->lost,
	};
	u16 type = mnl_attr_get_type(attribute);

	if (type < ARRAY_SIZE(fields) && fields[type])
		*fields[type] = mnl_attr_get_u64(attribute);
	return MNL_CB_OK;
}

static int module_read(struct tracetool_pmc *pmc, const u64 *value,
		       struct tracetool_pmc_count *count, struct error *err)
{
	if (value)
		mnl_attr_put_u64(begin(pmc, TRACETOOL_CMD_PMC_WRITE), TRACETOOL_PMC_A_VALUE,
				 *value);
	else
		begin(pmc, TRACETOOL_CMD_PMC_READ);
	return module_send(module_of(pmc->session), read_count, count, err);
}

static bool module_next_sample(struct tracetool_pmc_session *session)
{
	const struct tracetool_record *record;
	const struct tracetool_sample *from;

	do
		record = module_next(module_of(session));
	while (record && record->type != TRACETOOL_RECORD_SAMPLE);
	if (!record)
		return false;
	from = (const void *)record;
	session->sample = (struct tracetool_pmc_sample){
		.time = from->time,
		.address = from->address,
		.period = from->period,
		.lost = from->lost,
		.id = from->id,
		.flags = (record->flags & TRACETOOL_SAMPLE_KERNEL ? TRACETOOL_PMC_IN_KERNEL : 0) |
			 (record->flags & TRACETOOL_SAMPLE_THROTTLED ? TRACETOOL_PMC_THROTTLED : 0),
		.cpu = from->cpu,
		.pid = from->pid,
		.tid = from->tid,
	};
	return true;
}

static void module_backend_close(struct tracetool_pmc_session *session)
{
	module_close(module_of(session));
	free(container_of(session, struct module_backend, session));
}

static const struct pmc_backend module_backend = {
	.kind = TRACETOOL_PMC_MODULE,
	.allocate = module_allocate,
	.release = module_release,
	.attach = module_attach,
	.detach = module_detach,
	.run = module_run,
	.read = module_read,
	.next = module_next_sample,
	.close = module_backend_close,
};

/* Check permission with a read of no counter, while we can still fall back to perf. */
static int check_caller(struct module_session *module, struct error *err)
{
	struct error answer;
	int ret;

	module_begin(module, TRACETOOL_CMD_PMC_READ);
	ret = module_send(module, NULL, NULL, &answer);
	if (ret == -EBADF)
		return 0;
	*err = answer;
	return ret;
}

int pmc_module_open(struct tracetool_pmc_session **session, size_t buffer_size, struct error *err)
{
	struct module_backend *backend = xnew(struct module_backend);
	int ret = module_open(&backend->module, buffer_size, err) ?:
			  check_caller(&backend->module, err);

	if (ret) {
		module_backend_close(&backend->session);
		return ret;
	}
	backend->session.backend = &module_backend;
	backend->session.fd = backend->module.fd;
	*session = &backend->session;
	return 0;
}
