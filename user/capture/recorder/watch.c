// SPDX-License-Identifier: MIT
#include "capture/recorder/watch.h"

#if HAVE_BPF
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/procfs.h"
#include "capture/recorder/resume_guard.h"

/* Declared here because clang-tidy assumes that a system header's function frees nothing. */
struct bpf_object_skeleton;
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *skeleton);

#include "watch.skel.h"

#define ENOTSUPP 524 /* a kernel-internal errno that uprobes return to user space */
#define STOP_WAIT_MS 1000
#define KEEPING_RING_SIZE (4 * MIB)

struct watch {
	struct watch_bpf *skeleton;
	struct ring_buffer *ring;
	VEC(struct bpf_link *) probes;
	VEC(struct resume_guard) guards;
	struct watch_hit hit;
	bool has_hit;
	VEC(struct watch_hit) slow_calls;
	size_t slow_calls_taken;
};

volatile struct watch_state *watch_state(const struct watch *watch)
{
	return &watch->skeleton->bss->state;
}

static int take_hit(void *context, void *data, size_t size __maybe_unused)
{
	const struct watch_hit *hit = data;
	struct watch *watch = context;

	if (hit->duration && watch->skeleton->rodata->settings.keeps) {
		vec_push(&watch->slow_calls, *hit);
		/* This ends the batch, which could otherwise go on for as long as calls do. */
		return watch->slow_calls.count < KEEPING_RING_SIZE / sizeof(*hit) ? 0 : -1;
	}
	watch->hit = *hit;
	watch->has_hit = true;
	return 0;
}

static int fail_to_load(struct error *err)
{
	if (errno == EPERM)
		return fail(err, "no permission to load a BPF program: run as root");
	if (errno == EACCES)
		return fail(err, "the kernel's verifier refuses tracetool's BPF program");
	return fail(err, "cannot load a BPF program: %m; the kernel needs CONFIG_BPF_EVENTS");
}

static int load(struct watch *watch, const struct watch_settings *settings, struct error *err)
{
	struct watch_bpf *skeleton = watch->skeleton = watch_bpf__open();

	if (!skeleton)
		return fail_to_load(err);
	skeleton->rodata->settings = *settings;
	if (settings->keeps)
		bpf_map__set_max_entries(skeleton->maps.hits, KEEPING_RING_SIZE);
	bpf_program__set_autoload(skeleton->progs.on_signal, settings->crashes != WATCH_NO_CRASH);
	if (watch_bpf__load(skeleton) || watch_bpf__attach(skeleton))
		return fail_to_load(err);
	/* Without the module there is no such tracepoint, and nothing is held. */
	skeleton->links.on_held =
		bpf_program__attach_raw_tracepoint(skeleton->progs.on_held, "tracetool_held");
	watch->ring = ring_buffer__new(watch_fd(watch), take_hit, watch, NULL);
	return watch->ring ? 0 : fail_to_load(err);
}

struct watch *watch_open(const struct watch_settings *settings, struct error *err)
{
	struct watch *watch;

	if (procfs_in_pid_namespace()) {
		error_format(err,
			     "BPF triggers do not work inside a PID namespace: run outside it");
		return NULL;
	}
	libbpf_set_print(NULL);
	watch = xnew(struct watch);
	if (!load(watch, settings, err))
		return watch;
	watch_close(watch);
	return NULL;
}

static int attach(struct watch *watch, const char *path, const struct site *site,
		  unsigned int function, struct error *err)
{
	LIBBPF_OPTS(bpf_uprobe_opts, options, .bpf_cookie = site->roles | function);
	struct bpf_link *link = bpf_program__attach_uprobe_opts(watch->skeleton->progs.on_probe, -1,
								path, site->offset, &options);

	if (!link && (errno == EINVAL || errno == ENOTSUPP))
		return fail(err, "Linux cannot probe the instruction at offset %#" PRIx64 " of %s",
			    site->offset, path);
	if (!link)
		return fail(err, "cannot probe %s: %m; this needs root and CONFIG_UPROBE_EVENTS",
			    path);
	vec_push(&watch->probes, link);
	return 0;
}

/*
 * The kernel only checks the instruction when the file is mapped, and at a later mmap() it silently
 * skips a probe that it cannot install. Map the file now, so that attaching reports the error.
 */
int watch_probe(struct watch *watch, const char *path, const struct site *site,
		unsigned int function, struct error *err)
{
	int fd __free(fd) = open(path, O_RDONLY | O_CLOEXEC), ret;
	void *code;

	if (fd < 0)
		return fail(err, "cannot open %s: %m", path);
	code = mmap(NULL, site->offset + 1, PROT_READ, MAP_PRIVATE, fd, 0);
	ret = attach(watch, path, site, function, err);
	if (code != MAP_FAILED)
		munmap(code, site->offset + 1);
	return ret;
}

/* It is attached by address, because static functions can share a name. */
int watch_probe_kernel(struct watch *watch, const struct site *site, unsigned int function,
		       struct error *err)
{
	LIBBPF_OPTS(bpf_kprobe_opts, options, .bpf_cookie = site->roles | SITE_KERNEL | function,
		    .offset = site->offset);
	struct bpf_link *link;

	if (access("/sys/bus/event_source/devices/kprobe", F_OK))
		return fail(err, "the kernel lacks CONFIG_KPROBE_EVENTS, or sysfs is not mounted");
	link = bpf_program__attach_kprobe_opts(watch->skeleton->progs.on_probe, NULL, &options);
	if (!link && errno == EINVAL)
		return fail_code(err, EINVAL, "Linux refuses a kprobe at %#" PRIx64, site->offset);
	if (!link)
		return fail(err, "cannot put a kprobe at %#" PRIx64 ": %m", site->offset);
	vec_push(&watch->probes, link);
	return 0;
}

void watch_arm(struct watch *watch)
{
	watch_state(watch)->armed = true;
}

static struct resume_guard *guard_of(const struct watch *watch, s32 pid)
{
	vec_for_each(guard, &watch->guards)
		if (guard->pid == pid)
			return guard;
	return NULL;
}

void watch_allow_hold(struct watch *watch, s32 pid)
{
	struct resume_guard guard;

	if (!watch->probes.count || watch->guards.count == WATCH_HOLDABLE_MAX ||
	    guard_of(watch, pid) || !resume_guard_set(&guard, pid))
		return;
	vec_push(&watch->guards, guard);
	bpf_map__update_elem(watch->skeleton->maps.holdable, &pid, sizeof(pid), &(u32){ 0 },
			     sizeof(u32), BPF_ANY);
}

void watch_fork(struct watch *watch, s32 parent, s32 child)
{
	if (guard_of(watch, parent))
		watch_allow_hold(watch, child);
}

void watch_forget(struct watch *watch, s32 pid)
{
	struct resume_guard *guard = guard_of(watch, pid);

	if (!guard)
		return;
	bpf_map__delete_elem(watch->skeleton->maps.holdable, &pid, sizeof(pid), 0);
	/* A process may outlive its first thread. */
	if (watch_state(watch)->fired)
		return;
	resume_guard_clear(guard);
	*guard = watch->guards.at[--watch->guards.count];
}

int watch_fd(const struct watch *watch)
{
	return bpf_map__fd(watch->skeleton->maps.hits);
}

const struct watch_hit *watch_hit(struct watch *watch)
{
	ring_buffer__consume(watch->ring);
	return watch->has_hit ? &watch->hit : NULL;
}

bool watch_take_slow_call(struct watch *watch, struct watch_hit *hit)
{
	if (watch->slow_calls_taken == watch->slow_calls.count) {
		watch->slow_calls.count = watch->slow_calls_taken = 0;
		return false;
	}
	*hit = watch->slow_calls.at[watch->slow_calls_taken++];
	return true;
}

bool watch_holds(const struct watch *watch)
{
	return watch_state(watch)->held;
}

static bool is_stopped(const struct watch_hit *hit)
{
	char *stat __free(memory) = procfs_line("/proc/%u/task/%u/stat", hit->pid, hit->tid);
	const char *name_end = stat ? strrchr(stat, ')') : NULL;

	return !name_end || strchr("TtZX", name_end[2]);
}

void watch_wait_stopped(struct watch *watch)
{
	const struct watch_hit *hit = watch_hit(watch);

	for (int ms = 0; hit && watch_holds(watch) && ms < STOP_WAIT_MS && !is_stopped(hit); ms++)
		poll(NULL, 0, 1);
}

void watch_release(struct watch *watch)
{
	volatile struct watch_state *state = watch_state(watch);
	s32 held;

	/* Pairs with hold() in the BPF program. */
	__atomic_store_n(&state->releasing, true, __ATOMIC_SEQ_CST);
	held = __atomic_exchange_n(&state->held, 0, __ATOMIC_SEQ_CST);
	if (held)
		kill(held, SIGCONT);
}

void watch_close(struct watch *watch)
{
	if (watch->ring)
		watch_release(watch);
	vec_for_each(link, &watch->probes)
		bpf_link__destroy(*link);
	vec_for_each(guard, &watch->guards)
		resume_guard_clear(guard);
	vec_free(&watch->probes);
	vec_free(&watch->guards);
	vec_free(&watch->slow_calls);
	ring_buffer__free(watch->ring);
	watch_bpf__destroy(watch->skeleton);
	free(watch);
}
#endif
