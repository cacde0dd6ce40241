// SPDX-License-Identifier: MIT
/*
 * Two threads serve requests at once. Given "slow", the second takes another way from its 700th
 * request on. With "timed", the program prints when one long call begins and ends.
 */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define REQUESTS 1000
#define LONG_REQUEST 400

#ifndef STEPS
#define STEPS 50
#endif

static __thread volatile long sum;
static int is_slow;

static APART void work(int steps)
{
	for (int i = 0; i < steps; i++)
		sum++;
}

static APART void detour(void)
{
	work(STEPS);
	sum++;
}

static APART void route(int slow)
{
	if (slow) /* the fork */
		detour();
	sum++;
}

static APART void request(int number, int slow)
{
	route(slow & (number > 700));
	work(number == LONG_REQUEST ? 5000 : 10);
	sum++; /* once for each request */
}

static APART void *serve(void *slow)
{
	for (int number = 1; number <= REQUESTS; number++)
		request(number, slow == &is_slow && is_slow);
	return NULL;
}

static APART int odd(int n);

static APART int even(int n)
{
	work(10);
	return n ? 1 + odd(n - 1) : 0;
}

static APART int odd(int n)
{
	return 1 + even(n - 1);
}

/* Each way reaches a library that the other does not. */
static APART void pick(const char *word)
{
	sum += is_slow ? (long)strlen(word) : lround(sin((double)sum));
}

static APART void print_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	printf("%ld%09ld\n", now.tv_sec, now.tv_nsec);
}

static APART void nap(void)
{
	usleep(200000);
	sum++;
}

static APART void timed(void)
{
	print_time();
	nap();
	print_time();
}

int main(int argc, char **argv)
{
	pthread_t threads[2];

	if (argc > 1 && !strcmp(argv[1], "timed")) {
		timed();
		return 0;
	}
	is_slow = argc > 1 && argv[1][0] == 's';
	even(20);
	pick(argv[0]);
	pthread_create(&threads[0], NULL, serve, NULL);
	pthread_create(&threads[1], NULL, serve, &is_slow);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	return 0;
}
