// SPDX-License-Identifier: MIT
/* Calls that are slow for one reason each. It prints the ID of the thread that holds the mutex. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define HOLD_US 100000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t taken, wanted;
static volatile long sum;

static void *hold(void *unused)
{
	pthread_setname_np(pthread_self(), "holder");
	printf("%d\n", gettid());
	pthread_mutex_lock(&mutex);
	sem_post(&taken);
	sem_wait(&wanted);
	/* A loaded host may be slow to let the other thread reach the mutex. */
	while (mutex.__data.__lock < 2)
		usleep(1000);
	usleep(HOLD_US);
	pthread_mutex_unlock(&mutex);
	return unused;
}

static APART void wait_for_mutex(void)
{
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	sum++;
}

static APART void wait_for_timer(void)
{
	usleep(HOLD_US);
	sum++;
}

/* A real-time thread on the same CPU runs as soon as it is woken. */
static void *hog(void *unused)
{
	struct timespec start, now;

	sem_wait(&wanted);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
	       HOLD_US / 5);
	return unused;
}

static APART void wait_for_cpu(void)
{
	sem_post(&wanted);
	sched_yield();
	sum++;
}

int main(void)
{
	pthread_t thread;
	cpu_set_t cpus;

	pthread_create(&thread, NULL, hold, NULL);
	sem_wait(&taken);
	sem_post(&wanted);
	wait_for_mutex();
	pthread_join(thread, NULL);
	wait_for_timer();

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	pthread_create(&thread, NULL, hog, NULL);
	pthread_setschedparam(thread, SCHED_FIFO, &(struct sched_param){ 1 });
	wait_for_cpu();
	pthread_join(thread, NULL);
	return 0;
}
