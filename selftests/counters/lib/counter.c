// SPDX-License-Identifier: MIT
#define WITHOUT_HARNESS
#include "counter.h"

#include <sched.h>
#include <string.h>

#define UNIT_TURNS 2000
#define UNIT_FAULTS 100

struct tracetool_pmc_session *session;
const char *work_event;
uint64_t unit_events;

static cpu_set_t allowed;
static __thread char *page;

bool counts_instructions(void)
{
	return unit_events != UNIT_FAULTS;
}

static bool try_event(const char *event, uint64_t events)
{
	struct tracetool_pmc *pmc;

	work_event = event;
	unit_events = events;
	if (tracetool_pmc_allocate(session, &pmc, event, NULL))
		return false;
	tracetool_pmc_release(pmc);
	return true;
}

const char *session_begin(size_t buffer_size)
{
	bool perf = !strcmp(getenv("PMC_BACKEND") ?: "", "perf");
	int ret = tracetool_pmc_open(&session, perf ? TRACETOOL_PMC_PERF : TRACETOOL_PMC_MODULE,
				     buffer_size);

	if (ret == -ENOENT || ret == -EPERM)
		return tracetool_pmc_error();
	NEED(!ret && !sched_getaffinity(0, sizeof(allowed), &allowed));
	if (!try_event("instructions:u", (uint64_t)UNIT_TURNS * TURN_INSTRUCTIONS) &&
	    !try_event("page-faults:u", UNIT_FAULTS)) {
		NEED(perf);
		return tracetool_pmc_error();
	}
	warm_up();
	return NULL;
}

void warm_up(void)
{
	spin_major(1);
	spin_minor(1);
	fault_major(&page, 1);
	fault_minor(&page, 1);
}

void work(uint64_t units)
{
	if (counts_instructions())
		spin_major(units * UNIT_TURNS);
	else
		fault_major(&page, units * UNIT_FAULTS);
}

void work_minor(uint64_t units)
{
	if (counts_instructions())
		spin_minor(units * UNIT_TURNS);
	else
		fault_minor(&page, units * UNIT_FAULTS);
}

bool is_count_of(uint64_t count, uint64_t units)
{
	uint64_t wanted = units * unit_events;
	uint64_t slack = wanted * strtoul(getenv("PMC_PER_MILLE") ?: "1", NULL, 10) / 1000;

	if (!counts_instructions())
		return count - wanted < UNIT_FAULTS / 2;
	return count + slack - wanted <= 2 * slack;
}

static void need_success(int result)
{
	if (result)
		fprintf(stderr, "# %s\n", tracetool_pmc_error());
	NEED(!result);
}

struct tracetool_pmc *allocated(const char *event, struct tracetool_pmc_options options)
{
	struct tracetool_pmc *pmc;

	need_success(tracetool_pmc_allocate(session, &pmc, event, &options));
	return pmc;
}

struct tracetool_pmc_count count_of(struct tracetool_pmc *pmc)
{
	struct tracetool_pmc_count count;

	need_success(tracetool_pmc_read(pmc, &count));
	return count;
}

int pin(int index)
{
	int left = index % CPU_COUNT(&allowed), cpu = 0;
	cpu_set_t one;

	while (!CPU_ISSET(cpu, &allowed) || left--)
		cpu++;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	NEED(!sched_setaffinity(0, sizeof(one), &one));
	return cpu;
}
