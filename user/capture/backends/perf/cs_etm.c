// SPDX-License-Identifier: MIT
#include "capture/backends/perf/cs_etm.h"

#include <stdio.h>
#include <unistd.h>

#include "counters/pmu.h"

#define TRCCONFIGR_CCI BIT(4)
#define TRCCONFIGR_CID BIT(6)
#define TRCCONFIGR_VMID BIT(7)
#define TRCCONFIGR_TS BIT(11)
#define TRCCONFIGR_RS BIT(12)
#define TRCCONFIGR_VMIDOPT BIT(15)
#define TRCIDR0_TRCCCI BIT(7)
#define TRCIDR0_RETSTACK BIT(9)
#define TRCIDR0_TSSIZE (0x1f << 24)
#define TRCIDR2_SIZE_32_BITS 4
#define TRCDEVARCH_ARCHID_ETE 0x5a13

#define TS_SOURCE_VIRTUAL 1
#define LEGACY_TRACE_ID(cpu) (0x10 + 2 * (cpu))

static const struct pmu *cs_etm_pmu(void)
{
	vec_for_each(pmu, &pmus_get()->list)
		if (!strcmp(pmu->name, "cs_etm"))
			return pmu;
	return NULL;
}

static bool has_file(const char *prefix, s32 cpu)
{
	const struct pmu *pmu = cs_etm_pmu();
	char *path __free(memory) = pmu ? xasprintf("%s/%s%d", pmu->path, prefix, cpu) : NULL;

	return path && !access(path, F_OK);
}

bool cs_etm_has_unit(s32 cpu)
{
	return has_file("cpu", cpu);
}

bool cs_etm_is_present(void)
{
	id_list cpus = procfs_online_cpus();
	bool present = false;

	vec_for_each(cpu, &cpus)
		present |= cs_etm_has_unit(*cpu);
	vec_free(&cpus);
	return present;
}

/*
 * Thread IDs in the trace belong to the initial PID namespace, so Linux refuses them elsewhere. A
 * kernel at EL2 keeps them in CONTEXTIDR_EL2, and then "contextid" is an alias of "contextid2".
 */
static enum ttr_tid_field requested_tid_field(const struct pmu *pmu)
{
	char *chosen = pmu_read(pmu, "format", "contextid", "");
	char *el2 = pmu_read(pmu, "format", "contextid2", "");
	enum ttr_tid_field field = TTR_TID_NOT_TRACED;

	if (chosen && !procfs_in_pid_namespace())
		field = el2 && !strcmp(chosen, el2) ? TTR_TID_IN_VMID : TTR_TID_IN_CONTEXT_ID;
	free(chosen);
	free(el2);
	return field;
}

/* The options' bit positions differ between kernels, so they are looked up by name in sysfs. */
static int encode_options(const struct pmu *pmu, const struct trace_options *options,
			  struct pmc_event *event, struct error *err)
{
	bool threads = requested_tid_field(pmu) != TTR_TID_NOT_TRACED;
	char *terms = xasprintf("%s%s%s%s", threads ? "contextid=1," : "",
				options->timestamps ? "timestamp=1," : "",
				options->cycles ? "cycacc=1," : "",
				options->return_stack ? "retstack=1," : "");
	int ret = pmu_encode(pmu, terms, event, err);

	free(terms);
	return ret ? fail_in(err, "this kernel's driver cannot trace with these options") : 0;
}

int cs_etm_configure(const struct trace_options *options, struct perf_event_attr *attr,
		     struct error *err)
{
	struct pmc_event event = { 0 };

	if (!cs_etm_is_present())
		return fail_advise(err, 0,
				   "load Linux's CoreSight drivers, or see `tracetool doctor`",
				   "perf has no cs_etm here");
	if (encode_options(cs_etm_pmu(), options, &event, err))
		return -1;
	attr->type = event.parts.at->attr.type;
	attr->config = event.parts.at->attr.config;
	attr->config1 = event.parts.at->attr.config1;
	attr->config2 = event.parts.at->attr.config2;
	attr->exclude_kernel = !options->kernel;
	attr->exclude_hv = !options->kernel;
	/* A KVM guest's trace would be decoded against the host's code. */
	attr->exclude_guest = 1;
	event_free(&event);
	return 0;
}

/* Returns zero if this kernel does not export the register. */
static u32 read_register(s32 cpu, const char *name)
{
	u64 value;

	return procfs_number(&value, "%s/cpu%d/%s", cs_etm_pmu()->path, cpu, name) ? value : 0;
}

static u32 configr_of(const struct trace_options *options, enum ttr_tid_field requested)
{
	return (options->cycles ? TRCCONFIGR_CCI : 0) |
	       (requested == TTR_TID_IN_CONTEXT_ID ? TRCCONFIGR_CID : 0) |
	       (requested == TTR_TID_IN_VMID ? TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT : 0) |
	       (options->timestamps ? TRCCONFIGR_TS : 0) |
	       (options->return_stack ? TRCCONFIGR_RS : 0);
}

static enum ttr_tid_field tid_field_of(enum ttr_tid_field requested, u32 idr2)
{
	u32 size = requested == TTR_TID_IN_VMID ? bits(idr2, 14, 10) : bits(idr2, 9, 5);

	return size == TRCIDR2_SIZE_32_BITS ? requested : TTR_TID_NOT_TRACED;
}

static const char *missing_option(const struct trace_options *options, u32 idr0)
{
	if (options->timestamps && !(idr0 & TRCIDR0_TSSIZE))
		return "--timestamps";
	if (options->cycles && !(idr0 & TRCIDR0_TRCCCI))
		return "--cycles";
	return options->return_stack && !(idr0 & TRCIDR0_RETSTACK) ? "--return-stack" : NULL;
}

int cs_etm_describe(s32 cpu, const struct trace_options *options, size_t filters,
		    struct cs_etm_unit *unit, struct error *err)
{
	enum ttr_tid_field requested = requested_tid_field(cs_etm_pmu());
	u32 idr0 = read_register(cpu, "trcidr/trcidr0"),
	    idr2 = read_register(cpu, "trcidr/trcidr2");
	u32 devarch = read_register(cpu, "mgmt/trcdevarch");
	u32 pairs = bits(read_register(cpu, "trcidr/trcidr4"), 3, 0);
	bool ete = bits(devarch, 15, 0) == TRCDEVARCH_ARCHID_ETE;
	const char *missing = missing_option(options, idr0);

	if (!idr0)
		return fail_advise(err, 0,
				   "record with perf itself, and give tracetool its perf.data",
				   "CPU %d's trace unit is not ETMv4 or ETE", cpu);
	if (missing)
		return fail(err, "CPU %d's trace unit cannot do %s: leave it out", cpu, missing);
	if (filters > pairs)
		return fail(
			err,
			"the filters need %zu address ranges, and CPU %d's trace unit has %u: give fewer",
			filters, cpu, pairs);
	unit->source = (struct source_record){
		.fixed = { .cpu = cpu,
			   .trace_id = LEGACY_TRACE_ID(cpu) & INT8_MAX,
			   .protocol = ete ? TTR_PROTOCOL_ETE : TTR_PROTOCOL_ETMV4,
			   .tid_field = tid_field_of(requested, idr2),
			   .flags = filters ? TTR_SOURCE_FILTERED : 0 },
		.registers = { { TTR_TRCCONFIGR, configr_of(options, requested) },
			       { TTR_TRCIDR0, idr0 },
			       { TTR_TRCIDR1, read_register(cpu, "trcidr/trcidr1") },
			       { TTR_TRCIDR2, idr2 },
			       { TTR_TRCIDR8, read_register(cpu, "trcidr/trcidr8") },
			       { TTR_TRCDEVARCH, devarch },
			       { TTR_TRCAUTHSTATUS, read_register(cpu, "mgmt/trcauthstatus") } },
	};
	unit->virtual_timestamps = read_register(cpu, "ts_source") == TS_SOURCE_VIRTUAL;
	unit->has_trbe = has_file("sinks/trbe", cpu);
	return 0;
}

/*
 * Linux programs the start plus the size into a comparator that includes its upper address. It
 * splits the text at spaces and commas, so a file is named by its descriptor.
 */
char *cs_etm_filter_text(const struct trace_request *request)
{
	char *text;
	size_t size;
	FILE *out = allocated(open_memstream(&text, &size));

	vec_for_each(filter, &request->filters) {
		fprintf(out, "filter %#llx/%#llx", filter->start,
			max(filter->end - filter->start - 1, 1));
		if (filter->fd != TRACETOOL_NO_FILE)
			fprintf(out, "@/proc/self/fd/%d", filter->fd);
		if (filter != vec_last(&request->filters))
			fputc(',', out);
	}
	fclose(out);
	return text;
}
