// SPDX-License-Identifier: MIT
#include "input/perf/survey.h"

#include <sys/utsname.h>

#include "input/kernel.h"
#include "input/perf/cs_etm.h"
#include "input/perf/simpleperf_names.h"

#define BUILD_IDS_MAX MIB
#define FEATURE_SIZE_MAX (16 * MIB)

void perf_survey_init(struct perf_survey *survey, struct perf_file *file, struct search *search)
{
	*survey = (struct perf_survey){ .file = file, .search = search };
	perf_units_init(&survey->units);
	perf_store_init(&survey->store, file);
	perf_samples_init(&survey->samples, file);
}

void perf_survey_free(struct perf_survey *survey)
{
	perf_units_free(&survey->units);
	spe_info_free(&survey->spe);
	perf_store_free(&survey->store);
	perf_samples_free(&survey->samples);
}

/* perf names the kernel's entry after the vmlinux that it found, if it found one. */
static bool names_vmlinux(const struct perf_record *record, const char *path)
{
	return perf_record_mode(record) == PERF_RECORD_MISC_KERNEL && path[0] != '[' &&
	       !strstr(path, ".ko");
}

static int build_id_read(struct search *search, const struct perf_record *record, struct error *err)
{
	struct perf_build_id entry = perf_record_as(record, struct perf_build_id);
	const char *path = perf_record_string(record, sizeof(entry));
	struct build_id id = { .size = PERF_BUILD_ID_SIZE };
	static const u8 zeros[PERF_BUILD_ID_SIZE];

	if (record->misc & MISC_BUILD_ID_SIZE)
		id.size = min(entry.size, PERF_BUILD_ID_SIZE);
	memcpy(id.bytes, entry.bytes, id.size);
	if (path && !perf_record_is_guest(record) && memcmp(id.bytes, zeros, sizeof(zeros)) != 0)
		search_expect(search, names_vmlinux(record, path) ? KERNEL_NAME : path, &id);
	return search->build_ids.entries.count > BUILD_IDS_MAX ?
		       fail_limit(err, BUILD_IDS_MAX, "build IDs") :
		       0;
}

static int build_ids_read(struct perf_survey *survey, struct error *err)
{
	struct perf_records records;
	struct perf_record record;
	struct perf_file bare = { .fd = survey->file->fd }; /* these have no sample IDs */
	int ret;

	perf_records_open(&records, &bare, survey->file->features[FEATURE_BUILD_ID]);
	while ((ret = perf_records_next(&records, &record, err)) > 0 &&
	       !(ret = build_id_read(survey->search, &record, err)))
		;
	perf_records_close(&records);
	return ret;
}

/* A feature's string follows its length. */
static void string_set(char *text, size_t room, const u8 *feature, size_t size)
{
	if (size > sizeof(u32))
		snprintf(text, room, "%.*s", (int)(size - sizeof(u32)),
			 (const char *)feature + sizeof(u32));
}

/* On AArch64 this is the first CPU's MIDR_EL1. */
static u64 cpu_id_of(const u8 *feature, size_t size)
{
	char text[32] = "";

	string_set(text, sizeof(text), feature, size);
	return strtoull(text, NULL, 16);
}

static void feature_take(struct perf_survey *survey, u64 number, const u8 *feature, size_t size)
{
	struct search *search = survey->search;

	if (number == FEATURE_OSRELEASE)
		string_set(search->release, sizeof(search->release), feature, size);
	else if (number == FEATURE_ARCH)
		string_set(search->arch, sizeof(search->arch), feature, size);
	else if (number == FEATURE_CPUID)
		survey->spe.midr = cpu_id_of(feature, size);
	else if (number == FEATURE_EVENT_DESC)
		perf_samples_describe(&survey->samples, feature, size);
	else if (number == FEATURE_GROUP_DESC)
		perf_file_describe_groups(survey->file, feature, size);
	else if (number == FEATURE_SIMPLEPERF_META_INFO)
		perf_samples_describe_simpleperf(&survey->samples, feature, size);
}

static int feature_read(struct perf_survey *survey, int number, struct error *err)
{
	struct perf_section section = survey->file->features[number];
	size_t size = min(section.size, FEATURE_SIZE_MAX);
	u8 *feature = xrealloc(NULL, size, 1);
	int ret = read_at(survey->file->fd, feature, size, section.offset, err);

	if (!ret)
		feature_take(survey, number, feature, size);
	free(feature);
	return ret;
}

/* The counter has at least 56 bits, so the fields for one that wraps are not needed. */
static void clock_read(struct trace_clock *clock, const struct perf_record *record)
{
	struct perf_time_conv conv = perf_record_as(record, struct perf_time_conv);
	bool has_zero = record->size <= offsetof(struct perf_time_conv, has_zero) || conv.has_zero;

	if (has_zero && conv.mult && conv.mult <= UINT32_MAX && conv.shift < 64)
		*clock = (struct trace_clock){ true, 0, conv.zero, conv.mult, .shift = conv.shift };
}

/* Only the first type of AUX data that is known is read. */
static int aux_describe(struct perf_survey *survey, const struct perf_record *record,
			struct error *err)
{
	static const struct aux_type *const types[] = { &cs_etm_type };
	struct perf_units *units = &survey->units;

	if (survey->spe.present)
		return 0;
	survey->auxtrace_type = perf_record_as(record, u32);
	if (!units->type && survey->auxtrace_type == AUXTRACE_TYPE_ARM_SPE) {
		survey->store.unsorted = true;
		return spe_info_read(&survey->spe, record, err);
	}
	for (size_t i = 0; !units->type && i < ARRAY_SIZE(types); i++) {
		if (types[i]->number == survey->auxtrace_type) {
			units->type = types[i];
			return units->type->describe(units, record, err);
		}
	}
	return 0;
}

static void note_mapping(struct perf_survey *survey, const struct perf_record *record)
{
	struct perf_mmap2 mmap = perf_record_as(record, struct perf_mmap2);
	bool is_mmap2 = record->type == PERF_RECORD_MMAP2;
	const char *path = perf_record_string(record, is_mmap2 ? sizeof(mmap) : sizeof(mmap.mmap));
	struct search *search = survey->search;

	survey->has_kernel_map |= perf_record_mode(record) == PERF_RECORD_MISC_KERNEL;
	if (!path)
		return;
	if (is_mmap2 && mmap.inode && !(record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		search_note_inode(search, path, mmap.inode);
	/* The architecture is at the end of a file, which may have been lost. */
	if (!search->arch[0] && search->options->symfs && !survey->units.all.count)
		search_learn_arch(search, path);
}

static int survey_record(struct perf_survey *survey, const struct perf_record *record,
			 struct error *err)
{
	const struct aux_type *type = survey->units.type;
	struct perf_aux aux = perf_record_as(record, struct perf_aux);

	switch (record->type) {
	case RECORD_HEADER_ATTR:
		return survey->file->is_pipe_mode ?
			       perf_file_add_attr(survey->file, record->body, record->size, err) :
			       0;
	case RECORD_AUXTRACE_INFO:
		return aux_describe(survey, record, err);
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		return type && type->identify ? type->identify(&survey->units, record, err) : 0;
	case RECORD_AUXTRACE:
		return perf_store_add(&survey->store, record, err);
	case PERF_RECORD_AUX:
		survey->has_aux_records = true;
		if (aux.size)
			survey->is_raw = !aux_fragment_of(&aux, true).formatted;
		return survey->spe.present ? spe_info_note(&survey->spe, record, err) : 0;
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_MMAP:
		note_mapping(survey, record);
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		survey->has_switch_records = true;
		/* fallthrough */
	case PERF_RECORD_SWITCH:
		survey->has_any_switches = true;
		break;
	case RECORD_HEADER_BUILD_ID:
		return build_id_read(survey->search, record, err);
	case RECORD_HEADER_FEATURE:
		if (record->size >= sizeof(u64))
			feature_take(survey, perf_record_as(record, u64),
				     record->body + sizeof(u64), record->size - sizeof(u64));
		break;
	case RECORD_TIME_CONV:
		clock_read(&survey->clock, record);
		break;
	}
	return 0;
}

static int survey_records(struct perf_survey *survey, struct error *err)
{
	const struct perf_file *file = survey->file;
	struct perf_records records;
	struct perf_record record;
	bool trace_compressed;
	int ret;

	perf_records_open(&records, file, file->data);
	while ((ret = perf_records_next(&records, &record, err)) > 0 &&
	       !(ret = perf_samples_survey(&survey->samples, &records, &record, err) ?:
			       survey_record(survey, &record, err)))
		;
	/* In a file that is whole, a record that runs past the end is a damaged one. */
	survey->cut_short = file->cut_short || (records.cut_short && file->is_pipe_mode);
	survey->damaged = records.damaged || (records.cut_short && !survey->cut_short);
	survey->unread = records.end - records.at;
	trace_compressed = records.compressed && file->features[FEATURE_SIMPLEPERF_META_INFO].size;
	perf_records_close(&records);
	return ret ?: perf_store_finish(&survey->store, trace_compressed, err);
}

static int fail_no_trace(const struct perf_survey *survey, struct error *err)
{
	if (survey->auxtrace_type)
		return fail(
			err,
			"its hardware trace is not CoreSight's or SPE's: record with -e cs_etm// or -e arm_spe//");
	if (survey->cut_short || survey->damaged)
		return fail(err, "it is %s before any trace or sample: copy the file again",
			    survey->damaged ? "damaged" : "cut short");
	return fail(
		err,
		"it has no CoreSight trace and no samples: record with `perf record -e cs_etm//`, or for longer");
}

/* If nothing has shown the architecture, the files to be found are this machine's. */
static int accept_samples_only(struct perf_survey *survey)
{
	struct search *search = survey->search;
	struct utsname host;

	if (!search->arch[0] && !uname(&host))
		memcpy(search->arch, host.machine, sizeof(search->arch));
	if (survey->auxtrace_type)
		notify(search->options->notice,
		       "its hardware trace is not CoreSight's or SPE's, so only its samples are read");
	return 0;
}

static const struct perf_event_attr *attr_of_type(const struct perf_file *file, u32 type)
{
	vec_for_each(attr, &file->attrs)
		if (attr->type == type)
			return attr;
	return NULL;
}

static int accept_spe(struct perf_survey *survey, struct error *err)
{
	bool lossy = survey->has_aux_records || survey->cut_short || survey->damaged;

	survey->attr = attr_of_type(survey->file, survey->spe.pmu_type);
	if (!survey->attr)
		return fail(err, "none of its events is SPE's: copy the file again");
	if (!survey->store.extent_count && !survey->samples.any && !lossy)
		return fail(err, "it has no SPE records: record for longer, or with fewer filters");
	strcpy(survey->search->arch, "aarch64");
	perf_samples_add_event(&survey->samples, survey->attr, "arm_spe");
	return 0;
}

int perf_survey_run(struct perf_survey *survey, struct error *err)
{
	const struct perf_file *file = survey->file;

	if (build_ids_read(survey, err) || feature_read(survey, FEATURE_OSRELEASE, err) ||
	    feature_read(survey, FEATURE_ARCH, err) || feature_read(survey, FEATURE_CPUID, err) ||
	    feature_read(survey, FEATURE_EVENT_DESC, err) ||
	    feature_read(survey, FEATURE_GROUP_DESC, err) ||
	    feature_read(survey, FEATURE_SIMPLEPERF_META_INFO, err) ||
	    simpleperf_names_read(&survey->search->names, file, err) || survey_records(survey, err))
		return -1;
	if (survey->spe.present)
		return accept_spe(survey, err);
	if (!survey->units.all.count)
		return survey->samples.any ? accept_samples_only(survey) :
					     fail_no_trace(survey, err);
	survey->search->arch[0] = '\0';
	if (file->features[FEATURE_SIMPLEPERF_BRANCH_LIST].size && !survey->store.size)
		return fail(
			err,
			"simpleperf kept branch lists in place of the trace: record without --decode-etm");
	survey->is_raw |= !survey->units.type->has_frames;
	survey->clock.known &= survey->units.timestamps_are_virtual;
	survey->attr = attr_of_type(file, survey->units.pmu_type);
	return 0;
}
