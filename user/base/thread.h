/* SPDX-License-Identifier: MIT */
/* Starts helper threads. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <signal.h>

#include "base/types.h"

#define HELPER_STACK_SIZE (256 * KIB)

/* The thread blocks all signals, so that they reach the main thread's signalfd. Returns an errno.
 */
static inline int thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	pthread_attr_t attributes;
	sigset_t all;
	int error;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HELPER_STACK_SIZE);
	error = pthread_attr_setsigmask_np(&attributes, &all) ?:
			pthread_create(thread, &attributes, run, context);
	pthread_attr_destroy(&attributes);
	return error;
}

#endif
