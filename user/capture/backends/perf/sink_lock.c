// SPDX-License-Identifier: MIT
#include "capture/backends/perf/sink_lock.h"

#if HAVE_BPF
#include "base/vec.h"

/* clang-tidy takes a system header's function for one that frees nothing. */
struct bpf_object_skeleton;
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *skeleton);

#include "sink_lock.skel.h"

struct sink_lock {
	struct sink_lock_bpf *skeleton;
	VEC(struct bpf_link *) links;
};

/* Each kind of sink collects its trace in one of these. A kernel has only some of them. */
static const char *const collectors[] = { "tmc_update_etr_buffer", "tmc_update_etf_buffer",
					  "etb_update_buffer", "smb_update_buffer" };

static bool attach(struct sink_lock *lock, const struct bpf_program *program, const char *function)
{
	struct bpf_link *link = bpf_program__attach_kprobe(
		program, program == lock->skeleton->progs.unlock, function);

	if (libbpf_get_error(link))
		return false;
	vec_push(&lock->links, link);
	return true;
}

struct sink_lock *sink_lock_open(void)
{
	struct sink_lock *lock = xnew(struct sink_lock);

	libbpf_set_print(NULL);
	lock->skeleton = sink_lock_bpf__open_and_load();
	if (!lock->skeleton ||
	    !attach(lock, lock->skeleton->progs.unlock, "coresight_enable_path") ||
	    !attach(lock, lock->skeleton->progs.unlock, "coresight_disable_path") ||
	    !attach(lock, lock->skeleton->progs.before_start, "coresight_enable_path")) {
		sink_lock_close(lock);
		return NULL;
	}
	/* If the sink in use has none of these, its first stop unlocks without the lock. */
	for (size_t i = 0; i < ARRAY_SIZE(collectors); i++)
		attach(lock, lock->skeleton->progs.before_stop, collectors[i]);
	return lock;
}

bool sink_lock_is_intact(const struct sink_lock *lock, u64 starts)
{
	return !lock->skeleton->bss->abandoned && lock->skeleton->bss->starts >= starts;
}

void sink_lock_close(struct sink_lock *lock)
{
	/* Release any waiters first, because the holder's unlock probe is about to be removed. */
	if (lock->skeleton)
		lock->skeleton->bss->abandoned = true;
	vec_for_each(link, &lock->links)
		bpf_link__destroy(*link);
	vec_free(&lock->links);
	sink_lock_bpf__destroy(lock->skeleton);
	free(lock);
}
#endif
