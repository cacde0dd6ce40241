/* SPDX-License-Identifier: MIT */
/*
 * Performance counters, modelled on FreeBSD's libpmc. See tracetool_pmc(3); link with -ltracetool.
 *
 * A function that returns int returns a negative errno on failure, and tracetool_pmc_error() then
 * has a one-line message. Only one thread at a time may use a session and its counters.
 */
#ifndef TRACETOOL_PMC_H
#define TRACETOOL_PMC_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tracetool_pmc_session;
struct tracetool_pmc;

/* Describes the calling thread's last failure: the cause, then the remedy. */
const char *tracetool_pmc_error(void);

enum tracetool_pmc_backend {
	/* The module if it works. Otherwise perf, and tracetool_pmc_error() says why. */
	TRACETOOL_PMC_AUTO,
	TRACETOOL_PMC_MODULE, /* tracetool.ko */
	TRACETOOL_PMC_PERF,   /* perf_event_open() */
};

/* @buffer_size is for samples: a power of two from 64 KiB to 1 GiB, or zero for 1 MiB. */
int tracetool_pmc_open(struct tracetool_pmc_session **session, enum tracetool_pmc_backend backend,
		       size_t buffer_size);
/* Releases its counters too. */
void tracetool_pmc_close(struct tracetool_pmc_session *session);
enum tracetool_pmc_backend tracetool_pmc_backend_of(const struct tracetool_pmc_session *session);

enum tracetool_pmc_scope {
	TRACETOOL_PMC_PROCESS, /* all threads of the attached processes, now and later */
	TRACETOOL_PMC_SYSTEM,  /* all that happens on one CPU */
	TRACETOOL_PMC_THREAD,  /* the attached threads alone */
};

enum tracetool_pmc_mode {
	TRACETOOL_PMC_COUNTING,
	TRACETOOL_PMC_SAMPLING, /* a sampling counter also counts */
};

/* Also count the threads and processes that the targets create after they are attached. */
#define TRACETOOL_PMC_DESCENDANTS (1U << 0)
/* The counter starts by itself for each target, at that target's next exec. */
#define TRACETOOL_PMC_ON_EXEC (1U << 1)
/* @period is a frequency, in samples per second. */
#define TRACETOOL_PMC_FREQUENCY (1U << 2)
/* If the session has more counters than the hardware, multiplex them instead of failing. */
#define TRACETOOL_PMC_MULTIPLEX (1U << 3)
/* Record each sample's call stack, using frame pointers. Only with TRACETOOL_PMC_PERF. */
#define TRACETOOL_PMC_CALLERS (1U << 4)
/* Record the last taken branches, with BRBE, LBR or BHRB. Only with TRACETOOL_PMC_PERF. */
#define TRACETOOL_PMC_BRANCHES (1U << 5)

/* A zeroed structure asks for a counting, process-scope counter. */
struct tracetool_pmc_options {
	uint32_t scope; /* enum tracetool_pmc_scope */
	uint32_t mode;	/* enum tracetool_pmc_mode */
	uint32_t flags;
	uint32_t cpu;	      /* for TRACETOOL_PMC_SYSTEM */
	uint64_t period;      /* for TRACETOOL_PMC_SAMPLING: events between samples */
	uint64_t reserved[5]; /* zero */
};

/* Makes a stopped counter whose value is 0. @options may be NULL. */
int tracetool_pmc_allocate(struct tracetool_pmc_session *session, struct tracetool_pmc **pmc,
			   const char *event, const struct tracetool_pmc_options *options);
void tracetool_pmc_release(struct tracetool_pmc *pmc);
/* Returns the ID that the counter's samples carry. */
uint32_t tracetool_pmc_id(const struct tracetool_pmc *pmc);

/* @target is a process, or a thread for TRACETOOL_PMC_THREAD; zero is the caller. */
int tracetool_pmc_attach(struct tracetool_pmc *pmc, pid_t target);
/* What the target and its descendants counted stays in the value. */
int tracetool_pmc_detach(struct tracetool_pmc *pmc, pid_t target);

/* A counter that needs a target and has never had one is first attached to the caller. */
int tracetool_pmc_start(struct tracetool_pmc *pmc);
int tracetool_pmc_stop(struct tracetool_pmc *pmc);

enum tracetool_pmc_state {
	TRACETOOL_PMC_EXACT,
	TRACETOOL_PMC_MULTIPLEXED, /* it missed events while it was off the hardware */
	TRACETOOL_PMC_UNSCHEDULED, /* it was never on the hardware, so ignore the value */
};

struct tracetool_pmc_count {
	uint64_t value; /* never scaled */
	/* Nanoseconds enabled and on the hardware since the last write, summed over threads. */
	uint64_t time_enabled, time_running;
	uint64_t lost;	/* total samples dropped */
	uint32_t state; /* enum tracetool_pmc_state */
	uint32_t reserved[7];
};

int tracetool_pmc_read(struct tracetool_pmc *pmc, struct tracetool_pmc_count *count);
/* Sets the value. A running counter continues from it. */
int tracetool_pmc_write(struct tracetool_pmc *pmc, uint64_t value);
/* Reads the old count and writes @value atomically, so that no event is missed. */
int tracetool_pmc_swap(struct tracetool_pmc *pmc, uint64_t value, struct tracetool_pmc_count *old);

/* The sample's address is in the kernel. */
#define TRACETOOL_PMC_IN_KERNEL (1U << 0)
/* The sample rate was too high, so the kernel paused the counter until its next tick. */
#define TRACETOOL_PMC_THROTTLED (1U << 1)

/* With neither of these two, the hardware does not say. */
#define TRACETOOL_PMC_PREDICTED (1U << 0)
#define TRACETOOL_PMC_MISPREDICTED (1U << 1)

struct tracetool_pmc_branch {
	uint64_t from, to; /* zero if it is hidden, as the kernel's addresses may be */
	uint32_t cycles;   /* since the branch before, or zero if not known */
	uint32_t flags;	   /* other bits are reserved, and may be set */
};

/* Fields may be added at its end. */
struct tracetool_pmc_sample {
	uint64_t time; /* nanoseconds of CLOCK_MONOTONIC_RAW, as for trace */
	uint64_t address;
	uint64_t period; /* the number of events that the sample represents */
	uint64_t lost;	 /* samples of any counter that were dropped just before it */
	uint32_t id;	 /* of its counter */
	uint32_t flags;
	uint32_t cpu;
	int32_t pid, tid;
	uint32_t caller_count;
	const uint64_t *callers; /* return addresses, innermost first, unchecked */
	/* X30 in user space, with callers on AArch64. It gives a frameless function's caller. */
	uint64_t link_register;
	const struct tracetool_pmc_branch *branches; /* newest first */
	uint64_t branch_count;
};

/*
 * Returns the next sample, valid until the next call. Returns NULL after the samples that were
 * waiting at the first call of a batch. Each CPU's samples are in time order.
 */
const struct tracetool_pmc_sample *tracetool_pmc_next_sample(struct tracetool_pmc_session *session);
/* A descriptor for poll(). It only wakes when the buffer is a quarter full, so use a timeout. */
int tracetool_pmc_fd(const struct tracetool_pmc_session *session);

#define TRACETOOL_PMC_CAP_SYSTEM (1U << 0)
#define TRACETOOL_PMC_CAP_PROCESS (1U << 1) /* and thread scope */
#define TRACETOOL_PMC_CAP_SAMPLING (1U << 2)
#define TRACETOOL_PMC_CAP_USER_KERNEL (1U << 3) /* :u and :k */
#define TRACETOOL_PMC_CAP_THRESHOLD (1U << 4)
#define TRACETOOL_PMC_CAP_EDGE (1U << 5)
#define TRACETOOL_PMC_CAP_INVERT (1U << 6)

/* A PMU, or a set of event names for one. Fields may be added at its end. */
struct tracetool_pmc_class {
	const char *name, *description;
	uint32_t capabilities;
	uint32_t counters; /* general-purpose counters; zero if not known */
};

/* The event has no encoding until a unit mask or a field's value is added to its name. */
#define TRACETOOL_PMC_INCOMPLETE (1U << 0)

/* Fields may be added at its end. */
struct tracetool_pmc_name {
	const char *name, *description;
	uint64_t config, config1; /* as in struct perf_event_attr */
	uint32_t flags;
};

/* Both call @visit until it returns nonzero, and return its last result. */
int tracetool_pmc_for_each_class(int (*visit)(const struct tracetool_pmc_class *pmc_class,
					      void *context),
				 void *context);
int tracetool_pmc_for_each_event(const char *class_name,
				 int (*visit)(const struct tracetool_pmc_name *event,
					      void *context),
				 void *context);

#ifdef __cplusplus
}
#endif

#endif
