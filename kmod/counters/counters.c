// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/xarray.h>

#include "counters.h"
#include "permission.h"
#include "pmc.h"

#define THREAD_FLAGS \
	(TRACETOOL_PMC_F_THREADS | TRACETOOL_PMC_F_DESCENDANTS | TRACETOOL_PMC_F_ON_EXEC)
#define ALL_FLAGS (THREAD_FLAGS | TRACETOOL_PMC_F_FREQUENCY)
#define ALL_EXCLUDES \
	(TRACETOOL_PMC_EXCLUDE_USER | TRACETOOL_PMC_EXCLUDE_KERNEL | TRACETOOL_PMC_EXCLUDE_HV)
#define EVENT_SIZE sizeof(struct tracetool_pmc_event)
/* The longest reply is a reading, of four numbers. */
#define REPLY_SIZE (4 * nla_total_size_64bit(sizeof(u64)))

struct tt_counters {
	struct xarray pmcs;
	u32 next_id;
	bool has_sampled;
	struct tt_samples samples;
};

const struct nla_policy tt_allocate_policy[] = {
	[TRACETOOL_PMC_A_SESSION_FD] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_EVENTS] = { .type = NLA_BINARY,
				     .len = TRACETOOL_PMC_EVENTS_MAX * EVENT_SIZE },
	[TRACETOOL_PMC_A_FLAGS] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_CPU] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_PERIOD] = { .type = NLA_U64 },
};

const struct nla_policy tt_counter_policy[] = {
	[TRACETOOL_PMC_A_SESSION_FD] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_ID] = { .type = NLA_U32 },
};

const struct nla_policy tt_attach_policy[] = {
	[TRACETOOL_PMC_A_SESSION_FD] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_ID] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_TID] = { .type = NLA_U32 },
};

const struct nla_policy tt_write_policy[] = {
	[TRACETOOL_PMC_A_SESSION_FD] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_ID] = { .type = NLA_U32 },
	[TRACETOOL_PMC_A_VALUE] = { .type = NLA_U64 },
};

struct tt_counters *tt_counters_create(struct tt_ring *ring)
{
	struct tt_counters *counters = kzalloc(sizeof(*counters), GFP_KERNEL_ACCOUNT);

	if (!counters)
		return NULL;
	xa_init_flags(&counters->pmcs, XA_FLAGS_ALLOC1);
	tt_samples_init(&counters->samples, ring);
	return counters;
}

void tt_counters_destroy(struct tt_counters *counters)
{
	struct tt_pmc *pmc;
	unsigned long id;

	xa_for_each(&counters->pmcs, id, pmc)
		tt_pmc_destroy(pmc);
	xa_destroy(&counters->pmcs);
	/* Wait for overflow handlers that are still running: see tt_pmc_destroy(). */
	if (counters->has_sampled)
		synchronize_rcu();
	tt_samples_destroy(&counters->samples);
	kfree(counters);
}

static int parse_events(struct tt_pmc_config *config, const struct nlattr *attr,
			struct tt_error *err)
{
	bool in_kernel = false;

	if (!attr || !nla_len(attr) || nla_len(attr) % EVENT_SIZE)
		return tt_fail(err, -EINVAL, "a counter needs an array of events");
	config->events = nla_data(attr);
	config->event_count = nla_len(attr) / EVENT_SIZE;
	for (unsigned int i = 0; i < config->event_count; i++) {
		if (config->events[i].exclude & ~ALL_EXCLUDES)
			return tt_fail(
				err, -EINVAL,
				"tracetool.ko does not know exclusions %#x: load a newer one",
				config->events[i].exclude & ~ALL_EXCLUDES);
		in_kernel |= !(config->events[i].exclude & TRACETOOL_PMC_EXCLUDE_KERNEL);
	}
	return in_kernel ? tt_permit_kernel(err) : 0;
}

static int parse_scope(struct tt_pmc_config *config, const struct nlattr *attr,
		       struct tt_error *err)
{
	u32 cpu = attr ? nla_get_u32(attr) : 0;

	if (!attr)
		return 0;
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return tt_fail(err, -ENODEV, "CPU %u is not online", cpu);
	if (config->flags & THREAD_FLAGS)
		return tt_fail(err, -EINVAL, "a per-CPU counter cannot follow threads");
	config->cpu = cpu;
	return 0;
}

static int parse_period(struct tt_pmc_config *config, const struct nlattr *attr,
			struct tt_error *err)
{
	config->period = attr ? nla_get_u64(attr) : 0;
	if (!attr && !(config->flags & TRACETOOL_PMC_F_FREQUENCY))
		return 0;
	/* Above 1 GHz, a clock event's period would round to zero. */
	if (!config->period ||
	    config->period > (config->flags & TRACETOOL_PMC_F_FREQUENCY ? NSEC_PER_SEC : S64_MAX))
		return tt_fail(err, -EINVAL, "%llu is not a valid period or frequency",
			       config->period);
	return 0;
}

static int parse_config(struct tt_pmc_config *config, struct nlattr **attrs, struct tt_error *err)
{
	int ret;

	if (attrs[TRACETOOL_PMC_A_FLAGS])
		config->flags = nla_get_u32(attrs[TRACETOOL_PMC_A_FLAGS]);
	if (config->flags & ~ALL_FLAGS)
		return tt_fail(err, -EINVAL,
			       "tracetool.ko does not know counter flags %#x: load a newer one",
			       config->flags & ~ALL_FLAGS);
	ret = parse_events(config, attrs[TRACETOOL_PMC_A_EVENTS], err);
	if (!ret)
		ret = parse_period(config, attrs[TRACETOOL_PMC_A_PERIOD], err);
	return ret ?: parse_scope(config, attrs[TRACETOOL_PMC_A_CPU], err);
}

static int counters_allocate(struct tt_counters *counters, struct nlattr **attrs,
			     struct sk_buff *reply, struct tt_error *err)
{
	struct tt_pmc_config config = { .cpu = TT_PMC_ANY_CPU, .samples = &counters->samples };
	int ret = parse_config(&config, attrs, err);
	struct tt_pmc *pmc;

	if (ret)
		return ret;
	if (xa_alloc_cyclic(&counters->pmcs, &config.id, NULL, xa_limit_32b, &counters->next_id,
			    GFP_KERNEL_ACCOUNT) < 0)
		return tt_fail(err, -ENOMEM, "no memory for a counter");
	counters->has_sampled |= config.period > 0;
	pmc = tt_pmc_create(&config, err);
	if (IS_ERR(pmc)) {
		xa_erase(&counters->pmcs, config.id);
		return PTR_ERR(pmc);
	}
	/* The slot is reserved, so this allocates nothing. */
	xa_store(&counters->pmcs, config.id, pmc, GFP_KERNEL);
	return nla_put_u32(reply, TRACETOOL_PMC_A_ID, config.id);
}

static int put_reading(struct sk_buff *reply, struct tt_pmc *pmc, struct tt_pmc_reading reading)
{
	const int pad = TRACETOOL_PMC_A_PAD;

	if (nla_put_u64_64bit(reply, TRACETOOL_PMC_A_VALUE, reading.value, pad) ||
	    nla_put_u64_64bit(reply, TRACETOOL_PMC_A_TIME_ENABLED, reading.enabled, pad) ||
	    nla_put_u64_64bit(reply, TRACETOOL_PMC_A_TIME_RUNNING, reading.running, pad) ||
	    nla_put_u64_64bit(reply, TRACETOOL_PMC_A_LOST, tt_pmc_lost(pmc), pad))
		return -EMSGSIZE;
	return 0;
}

static int counters_run(struct tt_counters *counters, u8 command, struct nlattr **attrs,
			struct sk_buff *reply, struct tt_error *err)
{
	u32 id = attrs[TRACETOOL_PMC_A_ID] ? nla_get_u32(attrs[TRACETOOL_PMC_A_ID]) : 0;
	struct tt_pmc *pmc = xa_load(&counters->pmcs, id);

	if (command == TRACETOOL_CMD_PMC_ALLOCATE)
		return counters_allocate(counters, attrs, reply, err);
	if (!pmc)
		return tt_fail(err, -EBADF, "the session has no counter %u", id);

	switch (command) {
	case TRACETOOL_CMD_PMC_RELEASE:
		tt_pmc_destroy(xa_erase(&counters->pmcs, id));
		return 0;
	case TRACETOOL_CMD_PMC_ATTACH:
	case TRACETOOL_CMD_PMC_DETACH:
		if (!attrs[TRACETOOL_PMC_A_TID])
			return tt_fail(err, -EINVAL, "the request names no thread");
		if (command == TRACETOOL_CMD_PMC_ATTACH)
			return tt_pmc_attach(pmc, nla_get_u32(attrs[TRACETOOL_PMC_A_TID]), err);
		return tt_pmc_detach(pmc, nla_get_u32(attrs[TRACETOOL_PMC_A_TID]), err);
	case TRACETOOL_CMD_PMC_START:
	case TRACETOOL_CMD_PMC_STOP:
		tt_pmc_run(pmc, command == TRACETOOL_CMD_PMC_START);
		return 0;
	case TRACETOOL_CMD_PMC_WRITE:
		if (!attrs[TRACETOOL_PMC_A_VALUE])
			return tt_fail(err, -EINVAL, "the request has no value to write");
		return put_reading(reply, pmc,
				   tt_pmc_swap(pmc, nla_get_u64(attrs[TRACETOOL_PMC_A_VALUE])));
	default:
		return put_reading(reply, pmc, tt_pmc_read(pmc));
	}
}

int tt_counters_request(struct tt_counters *counters, const struct genl_family *family,
			struct genl_info *info, struct tt_error *err)
{
	u8 command = info->genlhdr->cmd;
	struct sk_buff *reply;
	void *attributes;
	int ret;

	/* Samples hold the kernel's own thread IDs, which would not match the caller's. */
	if (!task_is_in_init_pid_ns(current))
		return tt_fail(err, -EOPNOTSUPP,
			       "the module cannot count from inside a PID namespace");
	/* Allocate first, so that a command cannot succeed and then lose its reply. */
	reply = genlmsg_new(REPLY_SIZE, GFP_KERNEL);
	if (!reply)
		return tt_fail(err, -ENOMEM, "no memory for a reply");
	attributes = genlmsg_put_reply(reply, info, family, 0, command);
	ret = counters_run(counters, command, info->attrs, reply, err);
	if (ret || skb_tail_pointer(reply) == attributes) {
		nlmsg_free(reply);
		return ret;
	}
	genlmsg_end(reply, attributes);
	return genlmsg_reply(reply, info);
}
