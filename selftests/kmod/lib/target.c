// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hardware.h"
#include "need.h"
#include "target.h"

#define CALLS_PER_TURN 25

struct target target_hold(void (*work)(void))
{
	int gate[2];
	pid_t pid;
	char go;

	NEED(!pipe(gate));
	pid = fork();
	NEED(pid >= 0);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		close(gate[1]);
		if (read(gate[0], &go, 1) == 1)
			work();
		_exit(0);
	}
	close(gate[0]);
	return (struct target){ .pid = pid, .gate = gate[1] };
}

void target_release(struct target target)
{
	NEED(write(target.gate, "", 1) == 1);
}

void target_kill(struct target target)
{
	int status;

	NEED(!kill(target.pid, SIGKILL));
	NEED(waitpid(target.pid, &status, 0) == target.pid && WTERMSIG(status) == SIGKILL);
	close(target.gate);
}

void target_wait(pid_t pid)
{
	int status;

	NEED(waitpid(pid, &status, 0) == pid && status == 0);
}

void work_pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	/* It may be offline: then the thread stays where it is. */
	sched_setaffinity(0, sizeof(set), &set);
}

const char *after_path(void)
{
	static char self[PATH_MAX], path[PATH_MAX];

	if (!path[0]) {
		NEED(realpath("/proc/self/exe", self));
		snprintf(path, sizeof(path), "%s/after", dirname(self));
	}
	return path;
}

/*
 * It has no name, so it goes with the test, and no other user can find it. A memfd will not do:
 * its mount is in no namespace, so its setuid bit is ignored.
 */
static int setuid_copy_make(void)
{
	int original = open(after_path(), O_RDONLY | O_CLOEXEC);
	int writer = open(P_tmpdir, O_TMPFILE | O_WRONLY, 0);
	char path[32];
	int copy;

	NEED(original >= 0 && writer >= 0);
	NEED(sendfile(writer, original, NULL, INT_MAX) > 0 && !close(original));
	NEED(!fchown(writer, NOBODY, -1) && !fchmod(writer, S_ISUID | S_IRWXU));
	/* A file that is open for writing cannot be run. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", writer);
	copy = open(path, O_RDONLY | O_CLOEXEC);
	NEED(copy >= 0 && !close(writer));
	return copy;
}

bool setuid_is_possible(void)
{
	struct statvfs mount;

	return !statvfs(P_tmpdir, &mount) && !(mount.f_flag & (ST_NOSUID | ST_NOEXEC | ST_RDONLY));
}

void *shared_alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	NEED(memory != MAP_FAILED);
	return memory;
}

void work_exec(const char *path)
{
	execl(path, path, NULL);
	_exit(1);
}

void work_briefly(void)
{
	work_call(BEFORE_EXEC, TARGET_CALLS);
}

void work_then_exec(void)
{
	work_briefly();
	work_exec(after_path());
}

void work_then_setuid(void)
{
	work_briefly();
	fexecve(setuid_copy_make(), (char *[]){ "setuid", NULL }, environ);
	_exit(1);
}

void work_on_each_cpu(void)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		work_pin(cpu);
		work_briefly();
	}
}

static void *work_thread(void *cpus)
{
	for (int turn = 0; turn < TARGET_THREAD_CALLS / CALLS_PER_TURN; turn++) {
		work_call(BEFORE_EXEC, CALLS_PER_TURN);
		if (turn % 8 == 0)
			work_pin((gettid() + turn / 8) % *(long *)cpus);
		else if (turn % 2)
			sched_yield();
		else
			usleep(100);
	}
	return NULL;
}

void work_in_threads(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	pthread_t threads[TARGET_THREADS];

	for (int i = 0; i < TARGET_THREADS; i++)
		NEED(!pthread_create(&threads[i], NULL, work_thread, &cpus));
	for (int i = 0; i < TARGET_THREADS; i++)
		NEED(!pthread_join(threads[i], NULL));
}

static void *work_threads_for_ever(void *unused)
{
	for (;;)
		work_in_threads();
	return unused;
}

void work_for_ever(void)
{
	pthread_t thread;

	NEED(!pthread_create(&thread, NULL, work_threads_for_ever, NULL));
	for (;;) {
		pid_t child = fork();

		if (!child)
			work_then_exec();
		target_wait(child);
	}
}
