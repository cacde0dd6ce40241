// SPDX-License-Identifier: MIT
/* Parses the terms of PMU/TERMS/. sysfs defines a PMU's named events in the same syntax. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "counters/pmu.h"

struct encoder {
	const struct pmu *pmu;
	const char *given; /* the user's own terms */
	struct pmc_event *event;
	struct perf_event_attr attr;
	struct error *err;
};

typedef int term_fn(struct encoder *encoder, const char *key, const char *value);

static __u64 *config_named(struct perf_event_attr *attr, const char *name)
{
	if (!strcasecmp(name, "config"))
		return &attr->config;
	if (!strcasecmp(name, "config1"))
		return &attr->config1;
	return !strcasecmp(name, "config2") ? &attr->config2 : NULL;
}

/* @format is like "config:0-7,32-35", in the syntax of a CPU list. False if @value overflows. */
static bool set_field(struct perf_event_attr *attr, char *format, u64 value)
{
	__u64 *config = config_named(attr, strsep(&format, ":"));
	id_list positions __free(vec) = { 0 };
	bool fits = config && format && cpu_list_parse(format, &positions) &&
		    *vec_last(&positions) < 64;

	for (size_t i = 0; fits && i < positions.count; i++, value >>= 1)
		*config = (*config & ~BIT(positions.at[i])) | (value & 1) << positions.at[i];
	return fits && !value;
}

static int set_term(struct encoder *encoder, const char *key, const char *text)
{
	__u64 *config = config_named(&encoder->attr, key);
	const char *pmu = encoder->pmu->name;
	u64 value = 1;
	char *format __free(memory) = NULL;

	if (text && !text_to_number(text, &value))
		return fail_code(encoder->err, EINVAL, "%s takes a number, not %s", key, text);
	if (config) {
		*config = value;
		return 0;
	}
	format = pmu_read(encoder->pmu, "format", key, "");
	if (!format)
		return fail_code(encoder->err, text ? EINVAL : ENOENT, "%s has no %s %s", pmu,
				 text ? "field" : "event or field", key);
	if (set_field(&encoder->attr, format, value))
		return 0;
	return fail_code(encoder->err, EINVAL, "%#" PRIx64 " does not fit in %s's field %s", value,
			 pmu, key);
}

static int for_each_term(struct encoder *encoder, const char *terms, term_fn *take)
{
	char *copy __free(memory) = xstrdup(terms), *rest = copy;
	int ret = 0;

	for (char *value; !ret && (value = strsep(&rest, ","));) {
		const char *key = strsep(&value, "=");

		key += strspn(key, " ");
		ret = *key ? take(encoder, key, value) : 0;
	}
	return ret;
}

/* In sysfs, a value of "?" means that the user must supply the value. */
static int take_defined_term(struct encoder *encoder, const char *key, const char *value)
{
	char *wanted __free(memory) = xasprintf("%s=", key);

	if (!value || strcmp(value, "?") != 0)
		return set_term(encoder, key, value);
	if (!strcasestr(encoder->given, wanted))
		return fail_code(encoder->err, EINVAL, "it needs a value for %s", key);
	return 0;
}

static void read_unit(struct encoder *encoder, const char *name)
{
	char *scale __free(memory) = pmu_read(encoder->pmu, "events", name, ".scale");
	char *unit __free(memory) = pmu_read(encoder->pmu, "events", name, ".unit");
	/* The library's caller may have a locale with decimal commas. */
	locale_t plain = allocated(newlocale(LC_ALL_MASK, "C", NULL));

	if (scale)
		encoder->event->scale = strtod_l(scale, NULL, plain);
	if (unit)
		snprintf(encoder->event->unit, sizeof(encoder->event->unit), "%s", unit);
	text_clean(encoder->event->unit);
	freelocale(plain);
}

/* Named events go first, so that the user's fields override theirs wherever they stand. */
static int take_event(struct encoder *encoder, const char *key, const char *value)
{
	char *definition __free(memory) = value ? NULL : pmu_read(encoder->pmu, "events", key, "");

	if (!definition)
		return 0;
	read_unit(encoder, key);
	return for_each_term(encoder, definition, take_defined_term);
}

static int take_field(struct encoder *encoder, const char *key, const char *value)
{
	char *definition __free(memory) = value ? NULL : pmu_read(encoder->pmu, "events", key, "");

	if (value && !*value)
		return fail_code(encoder->err, EINVAL, "%s= needs a value", key);
	if (!value || strcasecmp(key, "name") != 0)
		return definition ? 0 : set_term(encoder, key, value);
	free(encoder->event->name);
	encoder->event->name = text_clean(xstrdup(value));
	return 0;
}

int pmu_encode(const struct pmu *pmu, const char *terms, struct pmc_event *event, struct error *err)
{
	struct encoder encoder = { pmu, terms, event, { .type = pmu->type }, err };
	int ret = for_each_term(&encoder, terms, take_event) ?:
			  for_each_term(&encoder, terms, take_field);

	if (!ret)
		vec_push(&event->parts, (struct event_part){ encoder.attr, pmu });
	return ret;
}
