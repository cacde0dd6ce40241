// SPDX-License-Identifier: MIT
#include "counters/event.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "base/text.h"
#include "counters/catalog.h"
#include "counters/encode.h"
#include "counters/facilities.h"
#include "counters/pmu.h"

#define NAME_LENGTH_MAX 1024
#define BLANKS " \t\r\n"

/* An event's name, with the privilege qualifiers (:u, :k and :h) parsed out of it. */
struct spelling {
	VEC(char) name;
	bool user, kernel, hypervisor;
};

/* FreeBSD's qualifiers follow the name after commas. Those that end in '=' take a value. */
static const struct qualifier {
	const char *freebsd, *libpfm;
} qualifiers[] = {
	{ "usr", "u" }, { "os", "k" },	    { "edge", "e" },
	{ "inv", "i" }, { "cmask=", "c=" }, { "rsp=", "" },
};

static const struct qualifier *qualifier_at(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++) {
		size_t length = strlen(qualifiers[i].freebsd);

		if (!strncasecmp(text, qualifiers[i].freebsd, length) &&
		    (text[length - 1] == '=' || !text[length] || text[length] == ','))
			return &qualifiers[i];
	}
	return NULL;
}

/* Returns the length up to the first comma that is not inside PMU/.../. */
static size_t item_length(const char *text)
{
	size_t length = strcspn(text, ",/");
	const char *end = text[length] == '/' ? strchr(text + length + 1, '/') : NULL;

	return end ? end - text + strcspn(end, ",") : length + strcspn(text + length, ",");
}

static bool take_mode(struct spelling *spelling, const char *word, size_t length)
{
	if (!length || strspn(word, "ukhUK") < length)
		return false;
	for (size_t i = 0; i < length; i++) {
		spelling->user |= tolower(word[i]) == 'u';
		spelling->kernel |= tolower(word[i]) == 'k';
		spelling->hypervisor |= word[i] == 'h';
	}
	return true;
}

/* Splits @words at any of @separators. @prefix goes before the first word. */
static void take_words(struct spelling *spelling, const char *prefix, const char *words,
		       size_t length, const char *separators)
{
	char *text __free(memory) = xasprintf("%s%.*s", prefix, (int)length, words), *rest = text;

	for (const char *word; (word = strsep(&rest, separators));) {
		if (take_mode(spelling, word, strlen(word)))
			continue;
		vec_push(&spelling->name, ':');
		vec_append(&spelling->name, word, strlen(word));
	}
}

static struct spelling spelling_of(const char *text)
{
	size_t end = item_length(text);
	const char *slash = memrchr(text, '/', end);
	size_t length = slash ? (size_t)(slash + 1 - text) : strcspn(text, ":,");
	struct spelling spelling = { 0 };
	const struct qualifier *qualifier;

	vec_append(&spelling.name, text, length);
	length += text[length] == ':';
	if (length < end)
		take_words(&spelling, "", text + length, end - length, ":");
	for (text += end; *text && (qualifier = qualifier_at(text + 1)); text += end) {
		text += 1 + strlen(qualifier->freebsd);
		end = strcspn(text, ",");
		take_words(&spelling, qualifier->libpfm, text, end, "+");
	}
	vec_append(&spelling.name, text, strlen(text) + 1);
	return spelling;
}

char *event_plain_name(const char *text)
{
	return spelling_of(text).name.at;
}

static bool names_spe(const char *name)
{
	return !strncasecmp(name, SPE_PMU_NAME, strlen(SPE_PMU_NAME));
}

static int encode_on(const char *name, const char *terms, struct pmc_event *event,
		     struct error *err)
{
	int ret = 0;

	vec_for_each(pmu, &pmus_get()->list)
		if (!ret && pmu_is_named(pmu, name))
			ret = pmu_encode(pmu, terms, event, err);
	if (!ret && !event->parts.count)
		return fail_code(err, ENOENT, "this machine has no PMU %s", name);
	return ret;
}

/* Jitter keeps the samples out of step with loops. Timestamps give them their threads. */
static int encode_spe(const char *name, const char *terms, struct pmc_event *event,
		      struct error *err)
{
	char *all __free(memory) = xasprintf("jitter=1,%s,ts_enable=1", terms);

	event->spe = true;
	if (!has_spe())
		return fail_code(
			err, EOPNOTSUPP,
			"this machine has no SPE, or Linux's arm_spe_pmu is not loaded; it has %s",
			facilities_text().text);
	return encode_on(name, all, event, err);
}

/* PMU/TERMS/ */
static int encode_terms(char *text, struct pmc_event *event, struct error *err)
{
	const char *name = strsep(&text, "/"), *terms = strsep(&text, "/");

	if (!text || (!*terms && !names_spe(name)))
		return fail_code(err, EINVAL, "write PMU/EVENT/ or PMU/FIELD=VALUE,.../");
	if (*text)
		return fail_code(err, EINVAL, "only u, k and h may follow the last /");
	return (names_spe(name) ? encode_spe : encode_on)(name, terms, event, err);
}

static bool encode_raw(const char *text, struct pmc_event *event)
{
	const char *digits = text + 1 + (*text && !strncasecmp(text + 1, "0x", 2) ? 2 : 0);
	struct perf_event_attr attr = { .type = PERF_TYPE_RAW };

	if (tolower((u8)*text) != 'r' || !*digits || strlen(digits) > 2 * sizeof(u64) ||
	    digits[strspn(digits, "0123456789abcdefABCDEF")])
		return false;
	attr.config = strtoull(digits, NULL, 16);
	vec_for_each(pmu, &pmus_get()->list) {
		struct event_part part = { attr, pmu };

		part.attr.type = pmu->type;
		if (pmu->kind == PMU_CORE)
			vec_push(&event->parts, part);
	}
	if (!event->parts.count)
		vec_push(&event->parts, (struct event_part){ .attr = attr });
	return true;
}

/* Looks @name up in sysfs: in the core PMUs if @cores, or else in the boxes of one other PMU. */
static int encode_listed(const char *name, bool cores, struct pmc_event *event, struct error *err)
{
	vec_for_each(pmu, &pmus_get()->list) {
		char *definition __free(memory) =
			(pmu->kind == PMU_CORE) == cores ? pmu_read(pmu, "events", name, "") : NULL;
		const struct pmu *first = event->parts.count ? event->parts.at->pmu : pmu;
		int ret;

		if (!definition)
			continue;
		if (!cores && !pmus_are_alike(first, pmu))
			return fail_code(err, EINVAL,
					 "several PMUs have it: write %s/%s/ or %s/%s/",
					 first->name, name, pmu->name, name);
		ret = pmu_encode(pmu, name, event, err);
		if (ret)
			return ret;
	}
	return event->parts.count ? 0 : -ENOENT;
}

/* On -ENOENT, @err may be left empty. */
static int encode(char *name, struct pmc_event *event, struct error *err)
{
	char *qualifier = strstr(name, "::") ? NULL : strchr(name, ':');
	int ret;

	if (strchr(name, '/'))
		return encode_terms(name, event, err);
	if (names_spe(name))
		return encode_spe(name, "", event, err);
	if (generic_encode(name, event) || encode_raw(name, event))
		return 0;
	if (qualifier) {
		*qualifier = '\0';
		if (islower((u8)*name) && generic_encode(name, event))
			return fail_code(err, EINVAL, "it takes :u, :k and :h, but not :%s",
					 qualifier + 1);
		*qualifier = ':';
	}
	ret = strchr(name, '.') ? -ENOENT : encode_listed(name, true, event, err);
	if (ret == -ENOENT && !strchr(name, '.'))
		ret = encode_listed(name, false, event, err);
	return ret == -ENOENT ? vendor_encode(name, event, err) : ret;
}

static void set_mode(struct pmc_event *event, const struct spelling *spelling)
{
	bool given = spelling->user || spelling->kernel || spelling->hypervisor;

	vec_for_each(part, &event->parts) {
		if (given) {
			part->attr.exclude_user = !spelling->user;
			part->attr.exclude_kernel = !spelling->kernel;
			part->attr.exclude_hv = !spelling->hypervisor;
		}
		event->has_mode |= given || part->attr.exclude_user || part->attr.exclude_kernel;
		event->uncore |= part->pmu && part->pmu->kind == PMU_UNCORE;
	}
}

static int parse(struct pmc_event *event, const char *text, struct error *err)
{
	struct spelling spelling = spelling_of(text);
	char *name __free(memory) = xstrdup(spelling.name.at);
	int ret = encode(spelling.name.at, event, err);

	if (!event->spe &&
	    (ret == -ENOENT || ret == -EOPNOTSUPP || (ret == -EINVAL && !strchr(name, '/'))))
		catalog_suggest(name, ret == -ENOENT, err);
	set_mode(event, &spelling);
	if (!ret && event->uncore && event->has_mode)
		ret = fail_code(err, EINVAL, "an uncore event cannot tell user from kernel");
	vec_free(&spelling.name);
	return ret;
}

int event_parse(struct pmc_event *event, const char *text, struct error *err)
{
	char *name __free(memory) = text_clean(allocated(strndup(text, NAME_LENGTH_MAX)));
	int ret;

	*event = (struct pmc_event){ .name = xstrdup(name), .scale = 1 };
	*err = (struct error){ 0 };
	if (!*text || strlen(text) > NAME_LENGTH_MAX)
		ret = fail_code(err, EINVAL, "an event's name is %s", *text ? "too long" : "empty");
	else if ((ret = parse(event, name, err)))
		error_prepend(err, "%s %s",
			      ret == -ENOENT ? "unknown event" :
			      event->spe     ? "cannot sample" :
					       "cannot count",
			      name);
	if (ret)
		event_free(event);
	return ret;
}

void event_free(struct pmc_event *event)
{
	free(event->name);
	event->name = NULL;
	vec_free(&event->parts);
}

/* @mode is the letters that follow its group, or is empty. */
static int events_add(struct pmc_events *events, const char *text, size_t length, const char *mode,
		      struct error *err)
{
	struct pmc_event event;
	char *name __free(memory) = NULL;
	int ret;

	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	name = xasprintf("%.*s%s%s", (int)length, text,
			 *mode && length && text[length - 1] != '/' ? ":" : "", length ? mode : "");
	ret = event_parse(&event, name + strspn(name, BLANKS), err);
	if (!ret)
		vec_push(&events->list, event);
	return ret;
}

/* Returns the length of the first event of a list, with any of FreeBSD's qualifiers. */
static size_t event_length(const char *text)
{
	size_t length = item_length(text);

	while (text[length] && qualifier_at(text + length + 1))
		length += 1 + strcspn(text + length + 1, ",");
	return length;
}

static int members_add(struct pmc_events *events, const char *text, const char *mode,
		       struct error *err)
{
	for (;; text++) {
		size_t length = event_length(text);
		int ret = events_add(events, text, length, mode, err);

		text += length;
		if (ret || !*text)
			return ret;
	}
}

/* Takes perf's {A,B}:MODE, as separate events. Unless they are multiplexed, all count at once. */
static int group_add(struct pmc_events *events, const char *text, size_t length, struct error *err)
{
	char *group __free(memory) = allocated(strndup(text, length));
	char *members = strchr(group, '{') + 1, *mode = strpbrk(members, "{}");

	if (!mode || *mode != '}')
		return fail_code(err, EINVAL,
				 "write a group of events as {A,B}, with no group in it");
	*mode++ = '\0';
	mode += *mode == ':';
	length = strspn(mode, "ukhUK");
	if (mode[length + strspn(mode + length, BLANKS)])
		return fail_code(
			err, EINVAL,
			"only :u, :k and :h may follow a group: each of its events is sampled by itself");
	mode[length] = '\0';
	return members_add(events, members, mode, err);
}

int events_parse(struct pmc_events *events, const char *text, struct error *err)
{
	for (;; text++) {
		bool is_group = text[strspn(text, BLANKS)] == '{';
		size_t length = is_group ? strcspn(text, "}") : event_length(text);
		int ret;

		length += strcspn(text + length, ",");
		ret = is_group ? group_add(events, text, length, err) :
				 events_add(events, text, length, "", err);
		text += length;
		if (ret || !*text)
			return ret;
	}
}

void events_free(struct pmc_events *events)
{
	vec_release(&events->list, event_free);
}

bool event_part_covers(const struct event_part *part, int cpu)
{
	return !part->pmu || pmu_covers(part->pmu, cpu);
}

bool event_covers(const struct pmc_event *event, int cpu)
{
	vec_for_each(part, &event->parts)
		if (event_part_covers(part, cpu))
			return true;
	return false;
}

int events_check_cpus(const struct pmc_events *events, const id_list *cpus, struct error *err)
{
	vec_for_each(event, &events->list) {
		bool covered = false;

		vec_for_each(cpu, cpus)
			covered |= event_covers(event, *cpu);
		if (!covered)
			return fail(err, "%s cannot be counted on those CPUs: try -C %d",
				    event->name, event->parts.at->pmu->cpus.at[0]);
	}
	return 0;
}

bool event_is_clock(const struct pmc_event *event)
{
	const struct perf_event_attr *attr = &event->parts.at->attr;

	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool event_restrict_to_user(struct pmc_event *event)
{
	char *name = event->name;

	if (event->has_mode || event->uncore)
		return false;
	event->name = xasprintf("%s%su", name, name[strlen(name) - 1] == '/' ? "" : ":");
	free(name);
	set_mode(event, &(struct spelling){ .user = true });
	return true;
}
