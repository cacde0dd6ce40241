/* SPDX-License-Identifier: MIT */
/*
 * What the library's tests share. They count instructions where the machine can, and otherwise page
 * faults, which are as exact. They use the module, or perf_event_open() if $PMC_BACKEND is perf.
 */
#ifndef COUNTERS_COUNTER_H
#define COUNTERS_COUNTER_H

#include <errno.h>
#include <tracetool/pmc.h>

#include "test.h"
#include "work.h"

extern struct tracetool_pmc_session *session;
extern const char *work_event;
/* Of that event in a unit of work: a million instructions, or a hundred faults. */
extern uint64_t unit_events;

/* Returns why the tests cannot run here, or NULL. */
const char *session_begin(size_t buffer_size);
bool counts_instructions(void);

/* In spin_major() or fault_major(), and then in the others. */
void work(uint64_t units);
void work_minor(uint64_t units);
/* The least of each, so that the calling thread has all that they need. */
void warm_up(void);
/* Within 0.1%, or $PMC_PER_MILLE; or for faults, over by less than half a unit. */
bool is_count_of(uint64_t count, uint64_t units);

/* These end the test if the library fails. */
struct tracetool_pmc *allocated(const char *event, struct tracetool_pmc_options options);
struct tracetool_pmc_count count_of(struct tracetool_pmc *pmc);
#define ALLOCATE(...) allocated(work_event, (struct tracetool_pmc_options){ __VA_ARGS__ })

/* Keeps the calling thread on CPU number @index, modulo how many there are. Returns that CPU. */
int pin(int index);

#define OK(call)                                     \
	do {                                         \
		ASSERT_EQ(0, call)                   \
		TH_LOG("%s", tracetool_pmc_error()); \
	} while (0)

#define EXPECT_WORK(count, units)                                          \
	do {                                                               \
		uint64_t counted_ = (count);                               \
                                                                           \
		EXPECT_TRUE(is_count_of(counted_, units))                  \
		TH_LOG("%ju %s, not %ju", (uintmax_t)counted_, work_event, \
		       (uintmax_t)((units)*unit_events));                  \
	} while (0)

#define EXPECT_REFUSAL(call, code, words)                             \
	do {                                                          \
		EXPECT_EQ(-(code), call);                             \
		EXPECT_NE(NULL, strstr(tracetool_pmc_error(), words)) \
		TH_LOG("it said: %s", tracetool_pmc_error());         \
	} while (0)

#define SESSION_FIXTURE(name, buffer_size)                       \
	FIXTURE(name){};                                         \
	FIXTURE_SETUP(name)                                      \
	{                                                        \
		const char *reason = session_begin(buffer_size); \
                                                                 \
		if (reason)                                      \
			SKIP(return, "%s", reason);              \
	}                                                        \
	FIXTURE_TEARDOWN(name)                                   \
	{                                                        \
		tracetool_pmc_close(session);                    \
	}

#endif
