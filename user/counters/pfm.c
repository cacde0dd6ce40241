// SPDX-License-Identifier: MIT
#include "counters/pfm.h"

#include <errno.h>
#include <pthread.h>
#include <strings.h>

static struct pfm_pmus pmus;

#if HAVE_PFM
#include <dlfcn.h>
#include <perfmon/pfmlib.h>

#include "counters/freebsd.h"

/* Fields of an event select register. Linux sets INT and EN itself. */
#define EVTSEL_EVENT_UMASK 0xffff
#define EVTSEL_INT BIT(20)
#define EVTSEL_EN BIT(22)
#define PMEVTYPER_EVENT 0xffff

/* A copy of pfm_perf_encode_arg_t, whose header redefines struct perf_event_attr. */
struct perf_encoding {
	struct perf_event_attr *attr;
	char **fstr;
	size_t size;
	int idx, cpu, flags, pad;
};

static struct {
	typeof(pfm_initialize) *initialize;
	typeof(pfm_strerror) *strerror;
	typeof(pfm_get_pmu_info) *get_pmu_info;
	typeof(pfm_get_event_info) *get_event_info;
	typeof(pfm_get_event_attr_info) *get_event_attr_info;
	typeof(pfm_get_event_next) *get_event_next;
	typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
} pfm;

#define LOAD(library, name) (pfm.name = dlsym(library, "pfm_" #name))

static bool load(void)
{
	void *library = dlopen("libpfm.so.4", RTLD_LAZY);

	return library && LOAD(library, initialize) && LOAD(library, strerror) &&
	       LOAD(library, get_pmu_info) && LOAD(library, get_event_info) &&
	       LOAD(library, get_event_attr_info) && LOAD(library, get_event_next) &&
	       LOAD(library, get_os_event_encoding) && pfm.initialize() == PFM_SUCCESS;
}

static void pmus_read(void)
{
	if (!load()) {
		pmus.missing = "processors' own event names need libpfm4: install libpfm4";
		return;
	}
	for (int id = 0; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm.get_pmu_info(id, &info) == PFM_SUCCESS)
			vec_push(&pmus.list,
				 (struct pfm_pmu){ info.name, info.desc, info.is_present,
						   info.type == PFM_PMU_TYPE_UNCORE,
						   info.type == PFM_PMU_TYPE_OS_GENERIC,
						   info.first_event });
	}
}

/* Steps *@index through a PMU's events. */
static bool next_event(int *index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	if (*index < 0 || pfm.get_event_info(*index, PFM_OS_NONE, info) != PFM_SUCCESS)
		return false;
	*index = pfm.get_event_next(*index);
	return true;
}

/* Skips an event that freebsd.c overrides, because pfm_for_each() lists those at the end. */
static void visit_event(const struct pfm_pmu *pmu, const char *name, const char *description,
			pfm_name_fn *visit, void *context)
{
	const struct freebsd_event *own = NULL;

	if (freebsd_knows(pmu->name))
		free(freebsd_translate(pmu->name, name, &own));
	if (!own)
		visit(context, name, description);
}

static bool visit_masks(const struct pfm_pmu *pmu, const pfm_event_info_t *event,
			pfm_name_fn *visit, void *context)
{
	bool any = false;

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		char *name __free(memory) = NULL;

		if (pfm.get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		name = xasprintf("%s.%s", event->name, mask.name);
		visit_event(pmu, name, mask.desc, visit, context);
		any = true;
	}
	return any;
}

void pfm_for_each(const struct pfm_pmu *pmu, pfm_name_fn *visit, void *context)
{
	const struct freebsd_event *own = NULL;
	pfm_event_info_t event;

	for (int index = pmu->first_event; next_event(&index, &event);)
		if (!visit_masks(pmu, &event, visit, context))
			visit_event(pmu, event.name, event.desc, visit, context);
	while ((own = freebsd_next(pmu->name, own))) {
		char *name __free(memory) = xasprintf("%s%s", pmu->uncore ? "UNC_" : "", own->name);

		visit(context, name, own->description);
	}
}

static char *translate(const struct pfm_pmu *pmu, const char *text,
		       const struct freebsd_event **own)
{
	*own = NULL;
	return freebsd_knows(pmu->name) ? freebsd_translate(pmu->name, text, own) : xstrdup(text);
}

bool pfm_has(const struct pfm_pmu *pmu, const char *text)
{
	const struct freebsd_event *own;
	char *name __free(memory) = translate(pmu, text, &own);
	pfm_event_info_t event;

	name[strcspn(name, ":.")] = '\0';
	for (int index = pmu->first_event; next_event(&index, &event);)
		if (!strcasecmp(event.name, name))
			return true;
	return false;
}

static int encode_for_perf(const char *text, struct perf_event_attr *attr)
{
	struct perf_encoding encoding = { .attr = attr, .size = sizeof(encoding) };

	return pfm.get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
}

/* For Nehalem's and Westmere's uncore, libpfm4 gives only the register's value. */
static int encode_register(const char *text, struct perf_event_attr *attr)
{
	u64 code = 0;
	pfm_pmu_encode_arg_t encoding = { .codes = &code, .count = 1, .size = sizeof(encoding) };
	int ret = pfm.get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &encoding);

	attr->config = code & ~(EVTSEL_INT | EVTSEL_EN);
	return ret;
}

/* After 4.13, libpfm4 encodes Arm events for perf only if it knows the PMU's sysfs name. */
static int encode_arm(const char *text, struct perf_event_attr *attr)
{
	u64 code = 0;
	char *full __free(memory) = NULL;
	pfm_pmu_encode_arg_t encoding = {
		.codes = &code, .fstr = &full, .count = 1, .size = sizeof(encoding)
	};
	int ret = pfm.get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &encoding);

	if (ret != PFM_SUCCESS)
		return ret;
	attr->type = PERF_TYPE_RAW;
	attr->config = code & PMEVTYPER_EVENT;
	attr->exclude_user = !!strstr(full, ":u=0");
	attr->exclude_kernel = !!strstr(full, ":k=0");
	return ret;
}

int pfm_encode(const struct pfm_pmu *pmu, const char *text, struct perf_event_attr *attr,
	       struct error *err)
{
	const struct freebsd_event *own;
	char *name __free(memory) = translate(pmu, text, &own);
	char *full __free(memory) = xasprintf("%s::%s", pmu->name, name);
	struct perf_event_attr all = { .size = sizeof(all) };
	int ret = freebsd_is_uncore(pmu->name) ? encode_register(full, &all) :
						 encode_for_perf(full, &all);

	if (ret == PFM_ERR_NOTSUPP && !pmu->uncore && !strncmp(pmu->name, "arm_", strlen("arm_")))
		ret = encode_arm(full, &all);
	if (ret != PFM_SUCCESS)
		return fail_code(err, ret == PFM_ERR_NOTFOUND ? ENOENT : EINVAL, "%s",
				 pfm.strerror(ret));
	if (own)
		all.config = (all.config & ~EVTSEL_EVENT_UMASK) | own->event | own->umask << 8;
	*attr = (struct perf_event_attr){ .type = all.type,
					  .config = all.config,
					  .config1 = all.config1,
					  .config2 = all.config2,
					  .exclude_user = !pmu->uncore && all.exclude_user,
					  .exclude_kernel = !pmu->uncore && all.exclude_kernel };
	return 0;
}
#else
/* Without libpfm4 the list of PMUs is empty, so the other functions are never called. */
static void pmus_read(void)
{
	pmus.missing = "this build has no libpfm4 names: install libpfm4-dev and build again";
}

void pfm_for_each(const struct pfm_pmu *pmu __maybe_unused, pfm_name_fn *visit __maybe_unused,
		  void *context __maybe_unused)
{
}

bool pfm_has(const struct pfm_pmu *pmu __maybe_unused, const char *text __maybe_unused)
{
	return false;
}

int pfm_encode(const struct pfm_pmu *pmu __maybe_unused, const char *text __maybe_unused,
	       struct perf_event_attr *attr __maybe_unused, struct error *err)
{
	return fail_code(err, ENOENT, "%s", pmus.missing);
}
#endif

const struct pfm_pmus *pfm_pmus_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, pmus_read);
	return &pmus;
}

const struct pfm_pmu *pfm_pmu_find(const char *name)
{
	vec_for_each(pmu, &pfm_pmus_get()->list)
		if (!strcasecmp(pmu->name, name))
			return pmu;
	return NULL;
}

void pfm_allow_absent(void)
{
	setenv("LIBPFM_ENCODE_INACTIVE", "1", true);
}
