// SPDX-License-Identifier: MIT
/* A program to trace, which takes its steps in order from its arguments: NAME VALUE... */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../board/guest/boardctl.h"

#define THREADS 4
#define CPUS 4
#define CALLS 250 /* in a round, which makes 1 or 2 KiB of trace */
/* Longer than the swap period of any on-chip sink, and long enough for an idle state. */
#define NAP_US 3000
#define STOP_FILE "/tmp/stop"
#define RESUME_FILE "/tmp/resumed"

static pthread_t threads[THREADS];
static int thread_count;
static long least_rounds;
static atomic_bool finished;
static char **next_step;

static unsigned int scramble(unsigned int state)
{
	return state * 69069 + 1;
}

static unsigned int fold(unsigned int state)
{
	for (unsigned int left = state >> 30; left; left--)
		state ^= state >> 7;
	return state * 1664525 + 1013904223;
}

/* The path depends on the data, so that no two stretches of trace are alike. */
static void round_of_calls(void)
{
	static unsigned int (*volatile functions[])(unsigned int) = { scramble, fold };
	static __thread unsigned int state;

	state += gettid();
	for (int i = 0; i < CALLS; i++)
		state = functions[state >> 20 & 1](state);
}

/* It stays where it is if @cpu is offline or absent. */
static void pin(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void spin(long rounds)
{
	while (rounds--)
		round_of_calls();
}

static void nap(long rounds)
{
	while (rounds--) {
		usleep(NAP_US);
		round_of_calls();
	}
}

static void *wander(void *first_cpu)
{
	for (long i = 0; i < least_rounds || !finished; i++) {
		pin((*(int *)first_cpu + i) % CPUS);
		spin(3);
		nap(1);
	}
	return NULL;
}

/* They move from CPU to CPU until the last step is done, and for at least @rounds. */
static void start_threads(long rounds)
{
	static int first_cpus[THREADS] = { 0, 1, 2, 3 };

	least_rounds = rounds;
	for (; thread_count < THREADS; thread_count++)
		if (pthread_create(&threads[thread_count], NULL, wander, &first_cpus[thread_count]))
			errx(1, "no thread");
}

/* Processes share it through memory, since looking for a file can put a process to sleep. */
struct shared {
	bool stop;
	unsigned long rounds[CPUS];
};

static volatile struct shared *map_shared(void)
{
	int fd = open(STOP_FILE, O_RDWR | O_CREAT, 0600);
	struct shared *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (shared == MAP_FAILED || ftruncate(fd, sizeof(*shared)))
		err(1, STOP_FILE);
	return shared;
}

/* A long system call, which takes time but makes little trace. */
static bool read_zeros(void)
{
	static char buffer[1 << 18];
	static int zero;

	zero = zero ?: open("/dev/zero", O_RDONLY);
	return read(zero, buffer, sizeof(buffer)) > 0;
}

/* It closes @ready after its page faults. */
static void run_until_stopped(long cpu, bool hog, int ready)
{
	volatile struct shared *shared = map_shared();

	while (!shared->stop && read_zeros()) {
		shared->rounds[cpu]++;
		if (ready >= 0)
			close(ready);
		ready = -1;
		if (!hog)
			sched_yield();
	}
}

/* Leaves a process running on @cpu, until the step `stop`, which waits for that many. */
static void start_process(long cpu, bool hog)
{
	int ready[2];

	if (pipe(ready))
		err(1, "no pipe");
	if (!fork()) {
		pin(cpu);
		if (hog && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
			err(1, "no real-time priority");
		run_until_stopped(cpu, hog, ready[1]);
		_exit(0);
	}
	close(ready[1]);
	if (read(ready[0], &(char){ 0 }, 1))
		err(1, "no process");
}

static void start_yielder(long cpu)
{
	start_process(cpu, false);
}

/* No other task gets a turn on its CPU. */
static void start_hog(long cpu)
{
	start_process(cpu, true);
}

/* Waits for a whole round of the process on @cpu, which has then taken any pending interrupt. */
static void await_process(long cpu)
{
	const volatile struct shared *shared = map_shared();
	unsigned long first = shared->rounds[cpu];

	while (shared->rounds[cpu] - first < 2 && read_zeros())
		continue;
}

static void stop_processes(long count)
{
	map_shared()->stop = true;
	unlink(STOP_FILE);
	while (count--)
		wait(NULL);
}

/* Stops the tool, and makes trace in bursts of @rounds until told that it has been continued. */
static void stall_reader(long rounds)
{
	if (kill(getppid(), SIGSTOP))
		err(1, "cannot stop the tool");
	while (access(RESUME_FILE, F_OK)) {
		spin(rounds);
		nap(1);
	}
}

static void run_script(const char *path)
{
	pid_t child = fork();
	int status;

	if (!child) {
		execlp("sh", "sh", path, NULL);
		_exit(1);
	}
	if (waitpid(child, &status, 0) != child || status)
		errx(1, "%s failed", path);
}

static void set_online(long cpu, bool online)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%ld/online", cpu);
	file = fopen(path, "w");
	if (!file || fprintf(file, "%d\n", online) < 0 || fclose(file))
		err(1, "%s", path);
}

static void offline(long cpu)
{
	set_online(cpu, false);
}

static void online(long cpu)
{
	set_online(cpu, true);
}

/* `exec PROGRAM` gives it the remaining steps; `board COMMAND` is as for boardctl; `script FILE`.
 */
static void take_step(const char *name, const char *value)
{
	static const struct {
		const char *name;
		void (*take)(long value);
	} steps[] = {
		{ "pin", pin },
		{ "spin", spin },
		{ "nap", nap },
		{ "threads", start_threads },
		{ "yielder", start_yielder },
		{ "hog", start_hog },
		{ "await", await_process },
		{ "stop", stop_processes },
		{ "stall", stall_reader },
		{ "offline", offline },
		{ "online", online },
	};

	if (!strcmp(name, "board")) {
		boardctl(value);
		return;
	}
	if (!strcmp(name, "script")) {
		run_script(value);
		return;
	}
	if (!strcmp(name, "exec")) {
		execv(value, next_step + 1);
		err(1, "%s", value);
	}
	for (size_t i = 0; i < sizeof(steps) / sizeof(steps[0]); i++) {
		if (!strcmp(name, steps[i].name)) {
			steps[i].take(strtol(value, NULL, 10));
			return;
		}
	}
	errx(2, "there is no step called %s", name);
}

int main(int argc, char **argv)
{
	for (next_step = argv + 1; next_step + 1 < argv + argc; next_step += 2)
		take_step(next_step[0], next_step[1]);
	finished = true;
	while (thread_count--)
		pthread_join(threads[thread_count], NULL);
	return 0;
}
