// SPDX-License-Identifier: MIT
#include "input/perf/spe_info.h"

#define METADATA_VERSION 2
#define CUTS_MAX MIB

/* The words of AUXTRACE_INFO. The first version has only two after the type, and no number. */
enum {
	V1_PMU_TYPE = 1,
	V1_WORDS = 3,
};

enum {
	INFO_VERSION = 1,
	INFO_HEADER_WORDS, /* from INFO_VERSION on */
	INFO_PMU_TYPE,
	INFO_CPU_COUNT,
	INFO_WORDS
};

/* The words of each CPU. */
enum {
	CPU_MAGIC,
	CPU_NUMBER,
	CPU_PARAMETER_COUNT,
	CPU_MIDR, /* the first parameter */
};

static int fail_damaged(struct error *err)
{
	return fail(err, "its description of SPE is damaged: copy the file again");
}

static int read_cores(struct spe_info *info, const struct perf_record *record, struct error *err)
{
	const size_t words = record->size / sizeof(u64);
	size_t at = INFO_VERSION + min(perf_record_word(record, INFO_HEADER_WORDS), words);

	if (at < INFO_WORDS)
		return fail_damaged(err);
	for (u64 left = perf_record_word(record, INFO_CPU_COUNT); left; left--) {
		u64 parameters = perf_record_word(record, at + CPU_PARAMETER_COUNT);

		if (!parameters || parameters > words - at - CPU_MIDR)
			return fail_damaged(err);
		vec_push(&info->cores,
			 (struct spe_core){ perf_record_word(record, at + CPU_NUMBER),
					    perf_record_word(record, at + CPU_MIDR) });
		at += CPU_MIDR + parameters;
	}
	return 0;
}

int spe_info_read(struct spe_info *info, const struct perf_record *record, struct error *err)
{
	bool is_first_version = record->size == V1_WORDS * sizeof(u64);
	u64 version = perf_record_word(record, INFO_VERSION);

	info->present = true;
	info->pmu_type = perf_record_word(record, is_first_version ? V1_PMU_TYPE : INFO_PMU_TYPE);
	if (is_first_version)
		return 0;
	if (record->size < INFO_WORDS * sizeof(u64) || version < METADATA_VERSION)
		return fail_damaged(err);
	if (version > METADATA_VERSION)
		return fail(err,
			    "its SPE metadata has version %" PRIu64
			    ", and the last known here is %d: use a newer tracetool",
			    version, METADATA_VERSION);
	return read_cores(info, record, err);
}

int spe_info_note(struct spe_info *info, const struct perf_record *record, struct error *err)
{
	struct perf_aux aux = perf_record_as(record, struct perf_aux);

	if (!(aux.flags & PERF_AUX_FLAG_PARTIAL) || aux.flags & PERF_AUX_FLAG_OVERWRITE)
		return 0;
	if (info->cuts.count == CUTS_MAX)
		return fail_limit(err, CUTS_MAX, "partial SPE records");
	vec_push(&info->cuts, (struct spe_cut){ record->tid, record->cpu, aux.offset + aux.size });
	return 0;
}

/* A thread's records may be from any CPU, so their codes are known only if all CPUs agree. */
const struct spe_sources *spe_info_sources(const struct spe_info *info, s32 cpu)
{
	const struct spe_sources *first =
		spe_sources_of(info->cores.count ? info->cores.at->midr : info->midr);
	bool alike = true;

	vec_for_each(core, &info->cores) {
		if (core->cpu == cpu)
			return spe_sources_of(core->midr);
		alike &= spe_sources_of(core->midr) == first;
	}
	return alike ? first : NULL;
}

void spe_info_free(struct spe_info *info)
{
	vec_free(&info->cores);
	vec_free(&info->cuts);
}
