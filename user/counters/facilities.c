// SPDX-License-Identifier: MIT
#include "counters/facilities.h"

#include "counters/pmu.h"

static bool has_pmu(const char *name)
{
	vec_for_each(pmu, &pmus_get()->list)
		if (pmu_is_named(pmu, name))
			return true;
	return false;
}

bool has_spe(void)
{
	return has_pmu(SPE_PMU_NAME);
}

bool has_branch_records(void)
{
	int fd = perf_event_open(
		(struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
					  .config = PERF_COUNT_HW_CPU_CYCLES,
					  .sample_period = INT32_MAX,
					  .sample_type = PERF_SAMPLE_BRANCH_STACK,
					  .branch_sample_type = PERF_SAMPLE_BRANCH_ANY,
					  .disabled = 1,
					  .exclude_kernel = 1,
					  .exclude_hv = 1 },
		0, -1, -1);

	return fd >= 0 && !close(fd);
}

struct error facilities_text(void)
{
	struct error text;

	error_format(&text, "%s%s%s%s",
		     has_pmu("cs_etm") ? "CoreSight (`tracetool capture`), " : "",
		     has_spe() ? "SPE (`tracetool sample -e arm_spe`), " : "",
		     has_branch_records() ? "branch records (`tracetool sample -b`), " : "",
		     pmus_get()->cores ? "hardware counters (`tracetool sample`)" :
					 "only software events (`tracetool sample -e cpu-clock`)");
	return text;
}
