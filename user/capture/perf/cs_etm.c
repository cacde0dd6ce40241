// SPDX-License-Identifier: MIT
#include "capture/perf/cs_etm.h"

#include <stdio.h>
#include <unistd.h>

#define PMU "/sys/bus/event_source/devices/cs_etm"

/* Bits of attr.config, which are ABI. */
#define ETM_OPT_CYCACC BIT(12)
#define ETM_OPT_CTXTID BIT(14)
#define ETM_OPT_CTXTID2 BIT(15)
#define ETM_OPT_TS BIT(28)
#define ETM_OPT_RETSTK BIT(29)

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

bool cs_etm_has_unit(s32 cpu)
{
	char path[sizeof(PMU "/cpu-2147483648")];

	snprintf(path, sizeof(path), PMU "/cpu%d", cpu);
	return !access(path, F_OK);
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

/* Thread IDs in the trace are the initial namespace's, so Linux keeps them from any other. */
static u64 thread_id_option(void)
{
	char *format = procfs_line(PMU "/format/contextid");
	bool at_el2 = format && !strcmp(format, "config:15");

	free(format);
	if (procfs_in_pid_namespace())
		return 0;
	return at_el2 ? ETM_OPT_CTXTID2 : ETM_OPT_CTXTID;
}

int cs_etm_configure(const struct trace_options *options, struct perf_event_attr *attr,
		     struct error *err)
{
	u64 type;

	if (!procfs_number(&type, PMU "/type") || !cs_etm_is_present())
		return fail(
			err,
			"perf has no cs_etm here: load Linux's CoreSight drivers, or see `tracetool doctor`");
	attr->type = type;
	attr->config = thread_id_option() | (options->timestamps ? ETM_OPT_TS : 0) |
		       (options->cycles ? ETM_OPT_CYCACC : 0) |
		       (options->return_stack ? ETM_OPT_RETSTK : 0);
	attr->exclude_kernel = !options->kernel;
	attr->exclude_hv = !options->kernel;
	return 0;
}

/* Zero if this kernel does not show it. */
static u32 read_register(s32 cpu, const char *name)
{
	u64 value;

	return procfs_number(&value, PMU "/cpu%d/%s", cpu, name) ? value : 0;
}

static u32 configr_of(u64 config)
{
	return (config & ETM_OPT_CYCACC ? TRCCONFIGR_CCI : 0) |
	       (config & ETM_OPT_CTXTID ? TRCCONFIGR_CID : 0) |
	       (config & ETM_OPT_CTXTID2 ? TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT : 0) |
	       (config & ETM_OPT_TS ? TRCCONFIGR_TS : 0) |
	       (config & ETM_OPT_RETSTK ? TRCCONFIGR_RS : 0);
}

static enum ttr_tid_field tid_field_of(u64 config, u32 idr2)
{
	if (config & ETM_OPT_CTXTID && bits(idr2, 9, 5) == TRCIDR2_SIZE_32_BITS)
		return TTR_TID_IN_CONTEXT_ID;
	if (config & ETM_OPT_CTXTID2 && bits(idr2, 14, 10) == TRCIDR2_SIZE_32_BITS)
		return TTR_TID_IN_VMID;
	return TTR_TID_NOT_TRACED;
}

static const char *missing_option(u64 config, u32 idr0)
{
	if (config & ETM_OPT_TS && !(idr0 & TRCIDR0_TSSIZE))
		return "--timestamps";
	if (config & ETM_OPT_CYCACC && !(idr0 & TRCIDR0_TRCCCI))
		return "--cycles";
	return config & ETM_OPT_RETSTK && !(idr0 & TRCIDR0_RETSTACK) ? "--return-stack" : NULL;
}

int cs_etm_describe(s32 cpu, const struct perf_event_attr *attr, size_t filters,
		    struct cs_etm_unit *unit, struct error *err)
{
	u32 idr0 = read_register(cpu, "trcidr/trcidr0"),
	    idr2 = read_register(cpu, "trcidr/trcidr2");
	u32 devarch = read_register(cpu, "mgmt/trcdevarch");
	u32 pairs = bits(read_register(cpu, "trcidr/trcidr4"), 3, 0);
	bool ete = bits(devarch, 15, 0) == TRCDEVARCH_ARCHID_ETE;
	const char *missing = missing_option(attr->config, idr0);

	if (!idr0)
		return fail(
			err,
			"CPU %d's trace unit is not ETMv4 or ETE: record with perf itself, and give tracetool its perf.data",
			cpu);
	if (missing)
		return fail(err, "CPU %d's trace unit cannot do %s: leave it out", cpu, missing);
	if (filters > pairs)
		return fail(
			err,
			"the filters need %zu ranges of addresses, and CPU %d's trace unit has %u: give fewer",
			filters, cpu, pairs);
	unit->source = (struct source_record){
		.fixed = { .cpu = cpu,
			   .trace_id = LEGACY_TRACE_ID(cpu) & INT8_MAX,
			   .protocol = ete ? TTR_PROTOCOL_ETE : TTR_PROTOCOL_ETMV4,
			   .tid_field = tid_field_of(attr->config, idr2) },
		.registers = { { TTR_TRCCONFIGR, configr_of(attr->config) },
			       { TTR_TRCIDR0, idr0 },
			       { TTR_TRCIDR1, read_register(cpu, "trcidr/trcidr1") },
			       { TTR_TRCIDR2, idr2 },
			       { TTR_TRCIDR8, read_register(cpu, "trcidr/trcidr8") },
			       { TTR_TRCDEVARCH, devarch },
			       { TTR_TRCAUTHSTATUS, read_register(cpu, "mgmt/trcauthstatus") } },
	};
	unit->virtual_timestamps = read_register(cpu, "ts_source") == TS_SOURCE_VIRTUAL;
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
