// SPDX-License-Identifier: MIT
#include "target/thread_watch.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/table.h"
#include "base/thread.h"

struct thread_watch {
	s32 pid;
	unsigned long options;
	thread_event_fn *callback;
	void *context;
	struct table threads;
	pthread_t tracer;
	sem_t seized;
	int error;
};

struct watched_thread {
	s32 tid;
	bool alive;
};

static void resume(s32 tid, int status)
{
	int event = status >> 16, signal = WSTOPSIG(status);

	/* Keep a job-control stop until SIGCONT, and deliver any other signal. */
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
		ptrace(PTRACE_LISTEN, tid, 0, 0);
	else
		ptrace(PTRACE_CONT, tid, 0, (unsigned long)(event ? 0 : signal));
}

static void take_status(struct thread_watch *watch, s32 tid, int status)
{
	struct watched_thread *thread = table_get(&watch->threads, &tid);

	if (thread->alive != WIFSTOPPED(status) && tid != watch->pid)
		watch->callback(watch->context, tid,
				thread->alive ? THREAD_IS_GONE : THREAD_BEGINS);
	thread->alive = WIFSTOPPED(status);
	if (status >> 16 == PTRACE_EVENT_EXIT)
		watch->callback(watch->context, tid, THREAD_EXITS);
	if (WIFSTOPPED(status))
		resume(tid, status);
}

/* The main thread reaps the command itself. The kernel detaches all when this thread ends. */
static void *trace(void *context)
{
	struct thread_watch *watch = context;
	siginfo_t info;
	int status;

	watch->error = ptrace(PTRACE_SEIZE, watch->pid, 0, watch->options) ? errno : 0;
	sem_post(&watch->seized);
	while (!waitid(P_ALL, 0, &info, WEXITED | WNOWAIT | __WALL | __WNOTHREAD) &&
	       (info.si_pid != watch->pid || info.si_code == CLD_TRAPPED)) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
		if (waitpid(info.si_pid, &status, __WALL | WNOHANG) > 0)
			take_status(watch, info.si_pid, status);
		pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
	}
	return NULL;
}

struct thread_watch *thread_watch_start(s32 pid, bool children, thread_event_fn *callback,
					void *context, struct error *err)
{
	struct thread_watch *watch = xnew(struct thread_watch);
	int error;

	*watch = (struct thread_watch){
		.pid = pid,
		.options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT |
			   (children ? PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK : 0),
		.callback = callback,
		.context = context,
		.threads = TABLE(struct watched_thread, tid),
	};
	sem_init(&watch->seized, false, 0);
	error = thread_start(&watch->tracer, trace, watch);
	if (error) {
		free(watch);
	} else {
		TEMP_FAILURE_RETRY(sem_wait(&watch->seized));
		error = watch->error;
		if (!error)
			return watch;
		thread_watch_stop(watch);
	}
	error_format(err, "cannot follow the command's threads with ptrace: %s; use -p instead",
		     strerror(error));
	return NULL;
}

void thread_watch_stop(struct thread_watch *watch)
{
	if (!watch)
		return;
	pthread_cancel(watch->tracer);
	pthread_join(watch->tracer, NULL);
	table_clear(&watch->threads);
	free(watch);
}
