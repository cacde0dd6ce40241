// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>
#include <linux/sizes.h>
#include <net/netlink.h>

#include "request.h"

#define KNOWN_FLAGS                                                                      \
	(TRACETOOL_TRACE_ON_EXEC | TRACETOOL_TRACE_TIMESTAMPS | TRACETOOL_TRACE_CYCLES | \
	 TRACETOOL_TRACE_RETURN_STACK | TRACETOOL_TRACE_SWITCHES | TRACETOOL_TRACE_ALL | \
	 TRACETOOL_TRACE_KERNEL | TRACETOOL_TRACE_LOSSLESS | TRACETOOL_TRACE_CODE)
#define CYCLE_THRESHOLD_DEFAULT 256
#define CYCLE_THRESHOLD_MAX 4095

static const struct conflict {
	u32 flags;
	const char *text;
} conflicts[] = {
	{ TRACETOOL_TRACE_ALL | TRACETOOL_TRACE_ON_EXEC,
	  "a system-wide capture cannot wait for an exec: name a process" },
	{ TRACETOOL_TRACE_ALL | TRACETOOL_TRACE_LOSSLESS,
	  "a system-wide capture cannot be lossless, as it could pause a process that the reader needs: name a process" },
	{ TRACETOOL_TRACE_KERNEL | TRACETOOL_TRACE_LOSSLESS,
	  "kernel trace cannot be lossless, as the kernel cannot be held: ask for one or the other" },
};

int tt_request_check_size(const char *what, u64 size, u64 min, u64 max, struct tt_error *err)
{
	if (size >= min && size <= max && is_power_of_2(size))
		return 0;
	return tt_fail(
		err, -EINVAL,
		"a %s of %llu bytes is not possible: use a power of two from %llu KiB to %llu MiB",
		what, size, min / SZ_1K, max / SZ_1M);
}

static int parse_flags(struct tt_trace_options *options, const struct nlattr *attr,
		       struct tt_error *err)
{
	u32 flags = attr ? nla_get_u32(attr) : 0;

	if (flags & ~KNOWN_FLAGS)
		return tt_fail(err, -EINVAL,
			       "tracetool.ko does not know trace flags %#x: load a newer one",
			       flags & ~KNOWN_FLAGS);
	for (size_t i = 0; i < ARRAY_SIZE(conflicts); i++) {
		if ((flags & conflicts[i].flags) == conflicts[i].flags)
			return tt_fail(err, -EINVAL, "%s", conflicts[i].text);
	}
	options->flags = flags;
	options->kernel = flags & TRACETOOL_TRACE_KERNEL;
	options->stall = flags & TRACETOOL_TRACE_LOSSLESS;
	return 0;
}

static int parse_threshold(u32 *threshold, const struct nlattr *attr, struct tt_error *err)
{
	*threshold = attr ? nla_get_u32(attr) : CYCLE_THRESHOLD_DEFAULT;
	if (*threshold > CYCLE_THRESHOLD_MAX)
		return tt_fail(err, -EINVAL, "a cycle threshold of %u is too high: use at most %u",
			       *threshold, CYCLE_THRESHOLD_MAX);
	return 0;
}

static int parse_sink_size(u64 *size, const struct nlattr *attr, struct tt_error *err)
{
	*size = attr ? nla_get_u64(attr) : TRACETOOL_SINK_SIZE_DEFAULT;
	return tt_request_check_size("sink", *size, TRACETOOL_SINK_SIZE_MIN,
				     TRACETOOL_SINK_SIZE_MAX, err);
}

static int parse_target(struct tt_request *request, const struct nlattr *attr, struct tt_error *err)
{
	bool all = tt_request_has(request, TRACETOOL_TRACE_ALL);

	if (!attr && !all)
		return tt_fail(err, -EINVAL, "the request names no process: add TRACETOOL_A_PID");
	if (attr && all)
		return tt_fail(err, -EINVAL,
			       "the request names a process and the whole system: choose one");
	/* The trace holds the kernel's own thread IDs, which would not match the caller's. */
	if (!task_is_in_init_pid_ns(current))
		return tt_fail(
			err, -EOPNOTSUPP,
			"cannot capture from inside a PID namespace: run outside the container");
	request->sender = current->tgid;
	request->target = attr ? nla_get_u32(attr) : 0;
	return 0;
}

static int parse_cpu_words(struct cpumask *cpus, const u32 *words, size_t count,
			   struct tt_error *err)
{
	for (unsigned int cpu = 0; cpu < count * 32; cpu++) {
		if (!(words[cpu / 32] & BIT(cpu % 32)))
			continue;
		if (cpu >= nr_cpu_ids)
			return tt_fail(err, -EINVAL, "there is no CPU %u: choose from 0 to %u", cpu,
				       nr_cpu_ids - 1);
		cpumask_set_cpu(cpu, cpus);
	}
	if (!cpumask_intersects(cpus, cpu_online_mask))
		return tt_fail(err, -EINVAL, "none of those CPUs is online: choose from %*pbl",
			       cpumask_pr_args(cpu_online_mask));
	return 0;
}

static int parse_cpus(struct cpumask *cpus, const struct nlattr *attr, struct tt_error *err)
{
	if (!attr) {
		cpumask_copy(cpus, cpu_possible_mask);
		return 0;
	}
	if (nla_len(attr) % sizeof(u32))
		return tt_fail(err, -EINVAL,
			       "the set of CPUs has %d bytes: send whole 32-bit words",
			       nla_len(attr));
	return parse_cpu_words(cpus, nla_data(attr), nla_len(attr) / sizeof(u32), err);
}

static int check_filter(const struct tt_request *request, const struct tracetool_filter *filter,
			struct tt_error *err)
{
	if (filter->reserved)
		return tt_fail(
			err, -EINVAL,
			"a filter uses a field that tracetool.ko does not know: load a newer one");
	if (filter->start >= filter->end)
		return tt_fail(
			err, -EINVAL,
			"the filter from %#llx to %#llx is empty: put its start before its end",
			filter->start, filter->end);
	if (filter->fd != TRACETOOL_NO_FILE && tt_request_has(request, TRACETOOL_TRACE_ALL))
		return tt_fail(
			err, -EINVAL,
			"a system-wide capture cannot filter by file: name a process, or give addresses");
	return 0;
}

static int parse_filters(struct tt_request *request, const struct nlattr *attr,
			 struct tt_error *err)
{
	size_t count;
	int ret = 0;

	if (!attr)
		return 0;
	count = nla_len(attr) / sizeof(*request->filters);
	if (!count || nla_len(attr) % sizeof(*request->filters))
		return tt_fail(
			err, -EINVAL,
			"the filters have %d bytes: send an array of struct tracetool_filter",
			nla_len(attr));
	if (count > TRACETOOL_FILTERS_MAX)
		return tt_fail(err, -EINVAL, "%zu filters are too many: use at most %d", count,
			       TRACETOOL_FILTERS_MAX);
	nla_memcpy(request->filters, attr, sizeof(request->filters));
	request->options.range_count = count;
	for (size_t i = 0; !ret && i < count; i++)
		ret = check_filter(request, &request->filters[i], err);
	return ret;
}

int tt_request_parse(struct tt_request *request, struct nlattr **attrs, struct tt_error *err)
{
	struct tt_trace_options *options = &request->options;
	int ret;

	ret = parse_flags(options, attrs[TRACETOOL_A_TRACE_FLAGS], err);
	ret = ret ?: parse_target(request, attrs[TRACETOOL_A_PID], err);
	ret = ret ?: parse_cpus(&request->cpus, attrs[TRACETOOL_A_CPUS], err);
	ret = ret ?: parse_filters(request, attrs[TRACETOOL_A_FILTERS], err);
	ret = ret ?: parse_sink_size(&options->sink_size, attrs[TRACETOOL_A_SINK_SIZE], err);
	return ret   ?:
		       parse_threshold(&options->cycle_threshold,
				       attrs[TRACETOOL_A_CYCLE_THRESHOLD], err);
}
