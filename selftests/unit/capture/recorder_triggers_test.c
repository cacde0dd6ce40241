// SPDX-License-Identifier: MIT
/* What --trigger takes, and that a held process outlives the tool. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/recorder/resume_guard.h"
#include "capture/recorder/triggers.h"

#include "kselftest_harness.h"

static const char *parsed(const char *spec)
{
	static char text[PATH_MAX + 64];
	struct triggers triggers = { 0 };
	struct error err;

	if (triggers_add(&triggers, spec, &err))
		return "refused";
	if (!triggers.function_count)
		return triggers.crash ? "crash" : triggers.exit ? "exit" : "signal";
	snprintf(text, sizeof(text), "[%s] %" PRIu64, triggers.functions[0].name,
		 triggers.functions[0].limit);
	return text;
}

TEST(specs)
{
	static const char *const cases[][2] = {
		{ "crash", "crash" },
		{ " exit\r\n", "exit" },
		{ "signal", "signal" },
		{ "exit@libc", "[exit@libc] 0" },
		{ "handle_request>5ms", "[handle_request] 5000000" },
		{ "f > 1.5us ", "[f] 1500" },
		{ "f@./lib.so>2s", "[f@./lib.so] 2000000000" },
		{ "pool<int>::get", "[pool<int>::get] 0" },
		{ "make<pair<int, 3>>", "[make<pair<int, 3>>] 0" },
		{ "make<int>>5ms", "[make<int>] 5000000" },
		{ "key::operator>", "[key::operator>] 0" },
		{ "", "refused" },
		{ ">5ms", "refused" },
		{ "f>", "refused" },
		{ "f>0ms", "refused" },
		{ "f>-1ms", "refused" },
		{ "f>soon", "refused" },
		/* Seconds would be a surprise, and the trigger would never fire. */
		{ "f>5", "refused" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], parsed(cases[i][0]));
}

TEST(too_many_functions)
{
	struct triggers triggers = { 0 };
	struct error err;

	for (int i = 0; i < WATCH_FUNCTIONS_MAX; i++)
		EXPECT_EQ(0, triggers_add(&triggers, "f", &err));
	EXPECT_EQ(-1, triggers_add(&triggers, "f", &err));
}

TEST(crashes_are_the_signals_that_dump_core)
{
	for (int signal = 0; signal < NSIG; signal++) {
		bool dumps = signal == SIGQUIT || signal == SIGILL || signal == SIGTRAP ||
			     signal == SIGABRT || signal == SIGBUS || signal == SIGFPE ||
			     signal == SIGSEGV || signal == SIGXCPU || signal == SIGXFSZ ||
			     signal == SIGSYS;

		EXPECT_EQ(dumps, signal_is_crash(signal));
	}
}

/* Whether a stopped process is continued when one that set a guard on it is killed. */
static bool is_continued(bool clear)
{
	pid_t target = fork(), tool;
	struct resume_guard guard;
	bool continued;
	int status;

	if (!target)
		_exit(pause());
	kill(target, SIGSTOP);
	waitpid(target, &status, WUNTRACED);
	tool = fork();
	if (!tool) {
		if (resume_guard_set(&guard, target) && clear)
			resume_guard_clear(&guard);
		raise(SIGKILL);
	}
	waitpid(tool, NULL, 0);
	continued = waitpid(target, &status, WCONTINUED | WNOHANG) == target;
	kill(target, SIGKILL);
	waitpid(target, NULL, 0);
	return continued;
}

TEST(a_guard_continues_its_process_unless_it_is_cleared)
{
	EXPECT_TRUE(is_continued(false));
	EXPECT_FALSE(is_continued(true));
}

TEST_HARNESS_MAIN
