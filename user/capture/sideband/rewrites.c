// SPDX-License-Identifier: MIT
#include "capture/sideband/rewrites.h"

#if HAVE_BPF
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/sideband/rewrites_shared.h"

/* Declared here because clang-tidy assumes that a system header's function frees nothing. */
struct bpf_object_skeleton;
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *skeleton);

#include "rewrites.skel.h"

struct rewrites {
	struct rewrites_bpf *skeleton;
	struct ring_buffer *ring;
	bool other_ids; /* in a PID namespace, where BPF's process IDs are not ours */
	u64 last_read;
	struct timeline *timeline;
};

static int take(void *context, void *data, size_t size __maybe_unused)
{
	const struct rewrites *rewrites = context;
	const struct rewrite *rewrite = data;
	/* Round mremap() out to whole pages, and a write out to whole instructions. */
	u64 grain = rewrite->pid < 0 ? sizeof(u32) : (u64)getpagesize();

	timeline_rewrite(rewrites->timeline, clock_from_monotonic(rewrite->time),
			 rewrites->other_ids ? TTR_NONE : rewrite->pid,
			 (struct extent){ rewrite->start & -grain, roundup(rewrite->end, grain) },
			 rewrite->was_unmapped && !rewrites->other_ids ? SUSPECT_GONE :
									 SUSPECT_ALL);
	return 0;
}

struct rewrites *rewrites_open(void)
{
	struct rewrites *rewrites = xnew(struct rewrites);

	libbpf_set_print(NULL);
	rewrites->other_ids = procfs_in_pid_namespace();
	rewrites->last_read = clock_now();
	rewrites->skeleton = rewrites_bpf__open_and_load();
	if (rewrites->skeleton && !rewrites_bpf__attach(rewrites->skeleton))
		rewrites->ring = ring_buffer__new(bpf_map__fd(rewrites->skeleton->maps.rewrites),
						  take, rewrites, NULL);
	if (rewrites->ring)
		return rewrites;
	rewrites_close(rewrites);
	return NULL;
}

void rewrites_report_late(struct rewrites *rewrites)
{
	rewrites->skeleton->bss->reports_late = true;
}

u64 rewrites_read(struct rewrites *rewrites, struct timeline *timeline)
{
	u64 since = rewrites->last_read;

	rewrites->last_read = clock_now();
	rewrites->timeline = timeline;
	ring_buffer__consume(rewrites->ring);
	return __atomic_exchange_n(&rewrites->skeleton->bss->lost, 0, __ATOMIC_SEQ_CST) ? since : 0;
}

void rewrites_close(struct rewrites *rewrites)
{
	ring_buffer__free(rewrites->ring);
	rewrites_bpf__destroy(rewrites->skeleton);
	free(rewrites);
}
#endif
