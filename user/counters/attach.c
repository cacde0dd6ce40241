// SPDX-License-Identifier: MIT
/* Attaches libtracetool's counters to targets. A process is attached thread by thread. */
#include <errno.h>
#include <unistd.h>

#include "counters/backend.h"
#include "counters/library.h"
#include "counters/probe.h"

#define ATTEMPTS 8

static bool is_thread_scope(const struct tracetool_pmc *pmc)
{
	return pmc->options.scope == TRACETOOL_PMC_THREAD;
}

static const char *noun(const struct tracetool_pmc *pmc)
{
	return is_thread_scope(pmc) ? "thread" : "process";
}

/* At process scope, the ID of any live thread selects its process. Zero means the caller. */
static s32 target_id(const struct tracetool_pmc *pmc, pid_t given)
{
	s32 process;

	if (!given)
		return is_thread_scope(pmc) ? gettid() : getpid();
	process = is_thread_scope(pmc) ? -1 : procfs_process_of(given);
	return process > 0 ? process : given;
}

static struct pmc_target *target_find(struct tracetool_pmc *pmc, s32 id)
{
	vec_for_each(target, &pmc->targets)
		if (target->id == id)
			return target;
	return NULL;
}

static int id_order(const void *left, const void *right)
{
	return compare(*(const s32 *)left, *(const s32 *)right);
}

static id_list threads_of(const struct tracetool_pmc *pmc, s32 id)
{
	id_list threads = { 0 };

	if (is_thread_scope(pmc))
		vec_push(&threads, id);
	else
		threads = procfs_threads(id);
	vec_sort(&threads, id_order);
	return threads;
}

static bool has_new_threads(const struct tracetool_pmc *pmc, s32 id, const id_list *before)
{
	id_list now __free(vec) = threads_of(pmc, id);

	vec_for_each(tid, &now)
		if (!before->count ||
		    !bsearch(tid, before->at, before->count, sizeof(*tid), id_order))
			return true;
	return false;
}

static int detach_threads(struct tracetool_pmc *pmc, struct pmc_target *target, struct error *err)
{
	int ret = 0;

	vec_for_each(tid, &target->threads)
		ret = pmc->session->backend->detach(pmc, *tid, err) ?: ret;
	vec_free(&target->threads);
	return ret;
}

/* A thread that has exited meanwhile has nothing more to count. */
static int attach_threads(struct tracetool_pmc *pmc, struct pmc_target *target,
			  const id_list *threads, struct error *err)
{
	vec_for_each(tid, threads) {
		int ret = pmc->session->backend->attach(pmc, *tid, err);

		if (!ret)
			vec_push(&target->threads, *tid);
		else if (ret != -ESRCH)
			return ret;
	}
	return target->threads.count ? 0 : -ESRCH;
}

/*
 * A thread created while we attach inherits the counter only if its parent was already attached. We
 * cannot tell whether it was, and attaching again could count twice, so start over.
 */
static int attach_target(struct tracetool_pmc *pmc, struct pmc_target *target, struct error *err)
{
	for (int attempt = 1;; attempt++) {
		id_list threads __free(vec) = threads_of(pmc, target->id);
		int ret = attach_threads(pmc, target, &threads, err);
		bool again =
			!ret && attempt < ATTEMPTS && has_new_threads(pmc, target->id, &threads);

		if (ret || again)
			detach_threads(pmc, target, err);
		if (!again)
			return ret;
	}
}

int tracetool_pmc_attach(struct tracetool_pmc *pmc, pid_t given)
{
	struct pmc_target target = { .id = target_id(pmc, given) };
	struct error *err = &pmc_error;
	int ret;

	if (pmc->options.scope == TRACETOOL_PMC_SYSTEM)
		return fail_code(err, EINVAL, "a counter at system scope takes no target");
	if (target_find(pmc, target.id))
		return fail_code(err, EEXIST, "%s %d is attached already", noun(pmc), target.id);
	ret = given < 0 ? -ESRCH : attach_target(pmc, &target, err);
	if (ret == -ESRCH)
		return fail_code(err, ESRCH, "there is no %s %d: it may have exited", noun(pmc),
				 target.id);
	if (ret)
		return event_refused(&pmc->event, -ret, err);
	vec_push(&pmc->targets, target);
	pmc->ever_attached = true;
	return 0;
}

int tracetool_pmc_detach(struct tracetool_pmc *pmc, pid_t given)
{
	s32 id = target_id(pmc, given);
	struct pmc_target *target = target_find(pmc, id);
	int ret;

	if (!target)
		return fail_code(&pmc_error, ESRCH, "%s %d is not attached", noun(pmc), id);
	ret = detach_threads(pmc, target, &pmc_error);
	*target = pmc->targets.at[--pmc->targets.count];
	return ret;
}
