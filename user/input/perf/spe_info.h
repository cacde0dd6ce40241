/* SPDX-License-Identifier: MIT */
/* What the first pass over a perf.data learns about perf's arm_spe event. */
#ifndef INPUT_PERF_SPE_INFO_H
#define INPUT_PERF_SPE_INFO_H

#include "input/perf/records.h"
#include "protocol/spe/sources.h"

/* A place in an AUX ring at which the hardware broke off a record. */
struct spe_cut {
	s32 tid, cpu; /* of the AUX record */
	u64 position;
};

struct spe_info {
	bool present;
	u32 pmu_type;
	u64 midr; /* from the file's header, for metadata that has none; or zero */
	VEC(struct spe_core {
		s32 cpu;
		u64 midr;
	})
	cores;
	VEC(struct spe_cut) cuts;
};

/* Takes an AUXTRACE_INFO record. */
int spe_info_read(struct spe_info *info, const struct perf_record *record, struct error *err);
/* Takes an AUX record. */
int spe_info_note(struct spe_info *info, const struct perf_record *record, struct error *err);
/* @cpu may be NO_CPU. Returns NULL if its codes are not known. */
const struct spe_sources *spe_info_sources(const struct spe_info *info, s32 cpu);
void spe_info_free(struct spe_info *info);

#endif
