// SPDX-License-Identifier: MIT
#include "capture/recorder/triggers.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/text.h"
#include "target/code_search.h"

/* A C++ name can contain '>', so in one the last '>' starts a limit only if a number follows. */
static char *find_limit(char *spec)
{
	char *mark = strrchr(spec, '>');

	if (!mark || !(strchr(spec, '<') || strstr(spec, "operator")))
		return mark;
	return isdigit((u8)mark[1 + strspn(mark + 1, " .")]) ? mark : NULL;
}

/* The unit is required, because a bare number could mean milliseconds or seconds. */
static bool parse_limit(const char *text, u64 *ns)
{
	return text_to_duration(text, ns) && isalpha((u8)text[strlen(text) - 1]);
}

static int add_function(struct triggers *triggers, char *spec, struct error *err)
{
	struct function_trigger *function = &triggers->functions[triggers->function_count];
	char *limit = find_limit(spec);

	if (triggers->function_count == WATCH_FUNCTIONS_MAX)
		return fail(err, "--trigger can watch at most %d functions", WATCH_FUNCTIONS_MAX);
	if (limit)
		*limit++ = '\0';
	spec = text_trim(spec);
	if (!*spec || strlen(spec) >= sizeof(function->name))
		return fail(err,
			    "--trigger takes crash, exit, signal, FUNCTION or 'FUNCTION>DURATION'");
	if (limit && !parse_limit(text_trim(limit), &function->limit))
		return fail(
			err,
			"--trigger takes a duration and its unit after the >, as in '%s>5ms', not '%s'",
			spec, limit);
	memcpy(function->name, spec, strlen(spec) + 1);
	triggers->function_count++;
	triggers->kernel |= !strcmp(strchrnul(spec, '@'), "@" KERNEL_FILE);
	return 0;
}

int triggers_add(struct triggers *triggers, const char *spec, struct error *err)
{
	char *copy __free(memory) = xstrdup(spec), *word = text_trim(copy);

	if (!strcmp(word, "crash"))
		triggers->crash = true;
	else if (!strcmp(word, "exit"))
		triggers->exit = true;
	else if (!strcmp(word, "signal"))
		triggers->signal = true;
	else
		return add_function(triggers, word, err);
	return 0;
}

/* With any other si_code, a process sent the signal or it has no fault address. */
static bool has_fault_address(const struct watch_hit *hit)
{
	return hit->code > 0 && hit->code < SI_KERNEL &&
	       (hit->signal == SIGSEGV || hit->signal == SIGBUS);
}

struct ttr_trigger triggers_describe(const struct triggers *triggers, const struct watch_hit *hit)
{
	struct ttr_trigger fired = { .kind = hit->signal ? TTR_TRIGGER_CRASH : TTR_TRIGGER_ENTRY,
				     .signal = hit->signal,
				     .pid = hit->pid,
				     .tid = hit->tid };

	if (has_fault_address(hit)) {
		fired.flags = TTR_TRIGGER_FAULT_ADDRESS;
		fired.address = hit->fault_address;
	} else if (hit->duration) {
		fired.kind = TTR_TRIGGER_DURATION;
		fired.duration = hit->duration;
		fired.limit = triggers->functions[hit->function].limit;
		fired.flags = hit->unfinished ? TTR_TRIGGER_UNFINISHED : 0;
		fired.address = hit->entry;
	}
	if (hit->in_kernel || (hit->duration && triggers->keep))
		fired.flags |= TTR_TRIGGER_RUNS_ON;
	return fired;
}

char *triggers_slow_call_text(const struct triggers *triggers, const struct watch_hit *hit)
{
	return xasprintf("a call of %s took %s%.3f ms in thread %u",
			 triggers->functions[hit->function].name,
			 hit->unfinished ? "at least " : "", hit->duration / 1e6, hit->tid);
}
