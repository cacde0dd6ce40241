// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "probes.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void search_visit(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *probe_tracepoint(const struct tt_probe *probe)
{
	struct search search = { .name = probe->name };

	for_each_kernel_tracepoint(search_visit, &search);
	return search.found;
}

static int probe_attach(const struct tt_probe *probe, void *data, struct tt_error *err)
{
	struct tracepoint *tracepoint = probe_tracepoint(probe);

	if (!tracepoint)
		return tt_fail(
			err, -EOPNOTSUPP,
			"the kernel has no %s tracepoint: build it with kmod/tracetool.config",
			probe->name);
	return tracepoint_probe_register(tracepoint, probe->function, data);
}

/* Detaches the probes before @end, or all of them if @end is NULL. */
static void probes_detach(const struct tt_probe *probes, const struct tt_probe *end, void *data)
{
	for (const struct tt_probe *probe = probes; probe != end && probe->name; probe++)
		tracepoint_probe_unregister(probe_tracepoint(probe), probe->function, data);
	tracepoint_synchronize_unregister();
}

int tt_probes_attach(const struct tt_probe *probes, void *data, struct tt_error *err)
{
	for (const struct tt_probe *probe = probes; probe->name; probe++) {
		int ret = probe_attach(probe, data, err);

		if (ret) {
			probes_detach(probes, probe, data);
			return ret;
		}
	}
	return 0;
}

void tt_probes_detach(const struct tt_probe *probes, void *data)
{
	probes_detach(probes, NULL, data);
}

int tt_kprobe_attach(struct kprobe *probe, struct tt_error *err)
{
	int ret = register_kprobe(probe);

	if (!ret || ret == -ENOMEM)
		return ret;
	return tt_fail(
		err, -EOPNOTSUPP,
		"reporting generated code needs a kprobe on %s: build the kernel with CONFIG_KPROBES",
		probe->symbol_name);
}
