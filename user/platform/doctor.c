// SPDX-License-Identifier: MIT
#include "platform/doctor.h"

#include <errno.h>
#include <stdio.h>
#include <sys/klog.h>

#include "base/text.h"
#include "capture/backends/perf/cs_etm.h"
#include "capture/sideband/sideband.h"
#include "counters/facilities.h"
#include "module/session.h"
#include "perf/abi.h"
#include "platform/topology.h"

#define SYSLOG_ACTION_READ_ALL 3
#define SYSLOG_ACTION_SIZE_BUFFER 10
#define WORD_LIST_SIZE 256

struct machine_state {
	struct topology topology;
	bool has_topology, has_module, has_perf, works;
	bool module_reported; /* the module check has reported a problem */
	struct error module_error, topology_error, capture_error;
};

static struct check make_check(enum check_verdict verdict, const char *finding, const char *remedy)
{
	return (struct check){ NULL, verdict, text_clean(xstrdup(finding)),
			       remedy ? text_clean(xstrdup(remedy)) : NULL };
}

static struct check check_ok(const char *finding)
{
	return make_check(VERDICT_OK, finding, NULL);
}

static struct check problem(bool warn_only, const char *finding, const char *remedy)
{
	return make_check(warn_only ? VERDICT_WARN : VERDICT_FAIL, finding, remedy);
}

static struct check problem_from(bool warn_only, const struct error *err)
{
	char *cause __free(memory) = error_cause(err);

	return problem(warn_only, cause, error_remedy(err) ?: "look in the kernel log");
}

static bool has_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & BIT(capability % 32);
}

static struct check check_permissions(struct machine_state *state)
{
	if (!(has_capability(CAP_PERFMON) || has_capability(CAP_SYS_ADMIN)) ||
	    !has_capability(CAP_SYS_PTRACE))
		return problem(state->works, "this user lacks CAP_PERFMON or CAP_SYS_PTRACE",
			       "run as root");
	if (procfs_in_pid_namespace())
		return problem(state->works,
			       "this is a PID namespace, where threads have other IDs",
			       "run outside the container, or give it the host's PID namespace");
	return check_ok("this user has CAP_PERFMON and CAP_SYS_PTRACE");
}

/* Whether the first line of a file contains @words. */
static bool file_contains(const char *path, const char *words)
{
	char *line __free(memory) = procfs_line("%s", path);

	return line && strstr(line, words);
}

static struct check check_lockdown(struct machine_state *state)
{
	static const char path[] = "/sys/kernel/security/lockdown";

	if (file_contains(path, "[confidentiality]") ||
	    file_contains("/proc/cmdline", "lockdown=confidentiality"))
		return problem(state->works,
			       "lockdown forbids tracing with the module, and --kernel",
			       "boot without lockdown=confidentiality");
	if (!file_contains(path, "[integrity]"))
		return check_ok(file_contains(path, "[none]") ? "the kernel is not locked down" :
								"the kernel shows no lockdown");
	if (state->has_module)
		return check_ok("lockdown is at integrity, which allows tracing");
	return problem(true, "lockdown lets only signed modules load",
		       "sign tracetool.ko with an enrolled key, or turn Secure Boot off");
}

static struct check check_module(struct machine_state *state)
{
	struct module_session session;
	int ret = module_open(&session, TRACETOOL_RING_SIZE_MIN, &state->module_error);

	module_close(&session);
	state->has_module = ret != -ENOENT;
	/* Other checks explain a lack of permission. */
	if (!ret || ret == -EPERM)
		return check_ok("tracetool.ko is loaded");
	state->module_reported = true;
	return problem_from(state->has_perf && ret == -ENOENT, &state->module_error);
}

static const struct topology_device *sink_of_cpu(const struct topology *topology, s32 cpu)
{
	vec_for_each(device, &topology->devices)
		if (device->cpu == cpu && !device->disabled && topology_is_trace_unit(device))
			return topology_sink_of(topology, device);
	return NULL;
}

static struct check check_sinks(const struct topology *topology)
{
	id_list cpus __free(vec) = procfs_online_cpus();
	enum topology_kind worst = TOPOLOGY_TRBE;
	size_t untraced = 0;
	struct error text;
	s32 first = -1;

	vec_for_each(cpu, &cpus) {
		const struct topology_device *sink = sink_of_cpu(topology, *cpu);

		if (sink)
			worst = min(worst, sink->kind);
		else if (!untraced++)
			first = *cpu;
	}
	if (untraced && topology->links_missing)
		return problem(true, "ACPI's links are not known while some devices have no driver",
			       "load tracetool.ko and run doctor again");
	if (untraced) {
		error_format(
			&text,
			"%zu of %zu CPUs, from CPU %d, have no ETMv4 or ETE with a path to a sink",
			untraced, cpus.count, first);
		return problem(
			untraced < cpus.count, text.text,
			"see `tracetool list topology`, and enable what is missing in the device tree or the ACPI tables");
	}
	error_format(&text, "each online CPU has a trace unit that reaches a sink (%s)",
		     topology_kind_name(worst));
	if (worst <= TOPOLOGY_ETF)
		return problem(true, text.text,
			       "this sink is small, so use --filter to trace less");
	return check_ok(text.text);
}

static struct check check_topology(struct machine_state *state)
{
	if (!state->has_topology)
		return problem(state->works, state->topology_error.text, "mount sysfs on /sys");
	if (!state->topology.devices.count)
		return problem(
			false, "the firmware describes no CoreSight devices",
			"boot an Arm board with a device tree that has them; under ACPI, enable trace in the firmware's set-up");
	return check_sinks(&state->topology);
}

/* The module does not use a TPIU, an STM or an unknown device, so their drivers do not matter. */
static bool is_held_by_other_driver(const struct topology_device *device)
{
	return device->driver && strncmp(device->driver, "tracetool", strlen("tracetool")) != 0 &&
	       device->kind != TOPOLOGY_TPIU && device->kind != TOPOLOGY_STM &&
	       device->kind != TOPOLOGY_OTHER;
}

/*
 * A built-in driver cannot be unloaded, and Linux's CoreSight drivers forbid unbinding. The only
 * option is to blacklist its initcall. Linux 6.10 renamed some; listing an unknown name is
 * harmless.
 */
static const char *driver_initcalls(enum topology_kind kind)
{
	switch (kind) {
	case TOPOLOGY_ETM3:
		return "etm_init";
	case TOPOLOGY_FUNNEL:
	case TOPOLOGY_STATIC_FUNNEL:
		return "funnel_init";
	case TOPOLOGY_REPLICATOR:
	case TOPOLOGY_STATIC_REPLICATOR:
		return "replicator_init";
	case TOPOLOGY_CATU:
		return "catu_init,catu_driver_init";
	case TOPOLOGY_ETB:
	case TOPOLOGY_ETF:
	case TOPOLOGY_TMC:
	case TOPOLOGY_ETR:
		return "tmc_init,tmc_driver_init,etb_driver_init";
	case TOPOLOGY_TRBE:
		return "arm_trbe_init";
	default:
		return "etm4x_init";
	}
}

static void list_once(char list[WORD_LIST_SIZE], const char *separator, const char *word)
{
	size_t length = strlen(list);

	if (!strstr(list, word))
		snprintf(list + length, WORD_LIST_SIZE - length, "%s%s", length ? separator : "",
			 word);
}

/* Returns NULL if no other driver holds a device. */
static char *advise_handover(const struct topology *topology)
{
	static const char gain[] =
		"the module loses no trace where CPUs share a sink, and it has --lossless";
	char modules[WORD_LIST_SIZE] = "", initcalls[WORD_LIST_SIZE] = "";
	bool built_in = false;

	vec_for_each(device, &topology->devices) {
		if (!is_held_by_other_driver(device))
			continue;
		list_once(initcalls, ",", driver_initcalls(device->kind));
		if (device->module)
			list_once(modules, " ", device->module);
		else
			built_in = true;
	}
	if (built_in)
		return xasprintf("%s: to use it, boot with `initcall_blacklist=%s`", gain,
				 initcalls);
	if (*modules)
		return xasprintf(
			"%s: to use it, run `rmmod %s`, and blacklist those in /etc/modprobe.d for the next boot",
			gain, modules);
	return NULL;
}

static struct check check_drivers(struct machine_state *state)
{
	char *remedy __free(memory) = advise_handover(&state->topology);

	if (!remedy)
		return check_ok("no other driver holds the devices");
	return problem(state->has_perf,
		       state->has_perf ?
			       "Linux's drivers hold the devices, so capture goes through perf" :
			       "Linux's drivers hold some of the devices, but perf has no cs_etm",
		       remedy);
}

static bool log_contains(const char *words)
{
	int size = klogctl(SYSLOG_ACTION_SIZE_BUFFER, NULL, 0);
	char *log __free(memory) = xcalloc(1, max(size, 0) + 1);

	return klogctl(SYSLOG_ACTION_READ_ALL, log, size) > 0 && strstr(log, words);
}

/* If KPTI is on for KASLR and not for Meltdown, only the kernel log shows it. */
static struct check check_kpti(struct machine_state *state)
{
	bool has_trbe = false;

	vec_for_each(device, &state->topology.devices)
		has_trbe |= device->kind == TOPOLOGY_TRBE;
	if (!has_trbe)
		return check_ok("KPTI affects only a TRBE, and the firmware describes none");
	if (file_contains("/sys/devices/system/cpu/vulnerabilities/meltdown", "PTI") ||
	    log_contains("detected: Kernel page table isolation"))
		return problem(state->works,
			       "kernel page table isolation is on, so the TRBE cannot be used",
			       "boot with kpti=off");
	return check_ok("the kernel shows no page table isolation, which would stop the TRBE");
}

/* Of the errors that the test capture can meet, only the module's have a code. */
static struct check check_capture(struct machine_state *state)
{
	if (!state->works && state->module_reported &&
	    state->capture_error.code == state->module_error.code)
		return problem(false, "the test capture failed because of the module",
			       "fix that and run doctor again");
	return state->works ? check_ok("a test capture claimed and released the trace hardware") :
			      problem_from(false, &state->capture_error);
}

/* Only for a machine with no CoreSight, where there is nothing to mend. */
static struct check check_sampling(void)
{
	struct error finding;

	error_format(&finding, "for profiles without trace, this machine has %s",
		     facilities_text().text);
	return check_ok(finding.text);
}

/* Sets up a capture without running its command. Returns the backend's name, or NULL on failure. */
static const char *try_capture(struct error *err)
{
	struct target_options command = { .argv = (char *[]){ "true", NULL } };
	struct trace_options options = { .buffer_size = MIB };
	struct sideband sideband = { 0 };
	const char *backend = NULL;
	struct feed *feed = NULL;
	struct target target;

	if (!target_hold(&target, &command, err) &&
	    !sideband_open(&sideband, &target, false, false, err))
		feed = trace_open(&options, &target, err);
	if (feed) {
		backend = feed->backend;
		feed->ops->close(feed);
	}
	sideband_close(&sideband);
	target_close(&target);
	return backend;
}

void doctor_examine(struct diagnosis *diagnosis)
{
	static const struct {
		const char *name;
		struct check (*run)(struct machine_state *state);
	} checks[] = {
		{ "module", check_module },	{ "permissions", check_permissions },
		{ "lockdown", check_lockdown }, { "topology", check_topology },
		{ "drivers", check_drivers },	{ "kpti", check_kpti },
		{ "capture", check_capture },
	};
	struct machine_state state = { .has_perf = cs_etm_is_present() };

	*diagnosis = (struct diagnosis){ .backend = try_capture(&state.capture_error) };
	state.works = diagnosis->backend;
	state.has_topology = !topology_read(&state.topology, "/sys", &state.topology_error);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		vec_push(&diagnosis->checks, checks[i].run(&state));
		vec_last(&diagnosis->checks)->name = checks[i].name;
	}
	if (!state.works && !state.topology.devices.count) {
		vec_push(&diagnosis->checks, check_sampling());
		vec_last(&diagnosis->checks)->name = "sampling";
	}
	topology_free(&state.topology);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	vec_for_each(check, &diagnosis->checks) {
		free(check->finding);
		free(check->remedy);
	}
	vec_free(&diagnosis->checks);
}
