// SPDX-License-Identifier: MIT
#include "capture/sideband/waits.h"

#include "capture/timeline.h"

#if HAVE_BPF
#include <unistd.h>

#include "base/clock.h"
#include "base/procfs.h"
#include "capture/sideband/waits_shared.h"

/* Declared here because clang-tidy assumes that a system header's function frees nothing. */
struct bpf_object_skeleton;
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *skeleton);

#include "waits.skel.h"

struct waits_feed {
	struct feed feed;
	struct waits_bpf *skeleton;
	struct ring_buffer *ring;
	struct timeline *timeline;
	u64 offset; /* of the capture's clock from BPF's */
	u64 last_read;
};

static struct waits_feed *waits_of(struct feed *feed)
{
	return container_of(feed, struct waits_feed, feed);
}

static int take(void *context, void *data, size_t size __maybe_unused)
{
	const struct waits_feed *waits = context;
	const struct observed_wait *seen = data;
	bool slept = seen->woken != seen->start, has_waker = slept && seen->waker_tid;
	struct ttr_wait wait = {
		.time_start = seen->start + waits->offset,
		.time_woken = (seen->woken ?: seen->end) + waits->offset,
		.thread = { seen->pid, seen->tid },
		.waker = { has_waker ? seen->waker_pid : TTR_NONE,
			   has_waker ? seen->waker_tid : TTR_NONE },
		.flags = slept && seen->by_interrupt ? TTR_WAIT_BY_INTERRUPT : 0,
	};

	timeline_place(waits->timeline,
		       RECORD(TTR_WAIT, seen->end + waits->offset, &wait, .tail = seen->waker_name,
			      .tail_size = strnlen(seen->waker_name,
						   has_waker ? sizeof(seen->waker_name) : 0)));
	return 0;
}

/* libbpf gives the records to a callback, so they go straight to the timeline. */
static bool waits_next(struct feed *feed, struct record *record __maybe_unused)
{
	struct waits_feed *waits = waits_of(feed);
	struct ttr_wait loss = { .time_start = waits->last_read, .flags = TTR_WAIT_LOST };

	waits->last_read = clock_now();
	waits->offset = clock_from_monotonic(0);
	ring_buffer__consume(waits->ring);
	if (__atomic_exchange_n(&waits->skeleton->bss->lost, 0, __ATOMIC_SEQ_CST))
		timeline_place(waits->timeline, RECORD(TTR_WAIT, loss.time_start, &loss));
	return false;
}

/* Detaching patches the kernel, which may still be traced, so that waits until the end. */
static int waits_stop(struct feed *feed, struct error *err __maybe_unused)
{
	waits_next(feed, NULL);
	feed->ended = true;
	return 0;
}

static int waits_begin(struct feed *feed, struct timeline *timeline,
		       struct error *err __maybe_unused)
{
	waits_of(feed)->timeline = timeline;
	if (!feed->ended)
		timeline_write_info(timeline, TTR_INFO_WAITS, (char *[]){ NULL });
	return 0;
}

static void waits_close(struct feed *feed)
{
	ring_buffer__free(waits_of(feed)->ring);
	waits_bpf__destroy(waits_of(feed)->skeleton);
	free(waits_of(feed));
}

static void attach(struct waits_feed *waits, const struct target *target)
{
	libbpf_set_print(NULL);
	waits->skeleton = waits_bpf__open();
	if (!waits->skeleton)
		return;
	waits->skeleton->rodata->root = max(target->pid, 0);
	waits->skeleton->rodata->tool = getpid();
	if (!waits_bpf__load(waits->skeleton) && !waits_bpf__attach(waits->skeleton))
		waits->ring = ring_buffer__new(bpf_map__fd(waits->skeleton->maps.ended), take,
					       waits, NULL);
}

struct feed *waits_open(const void *options __maybe_unused, const struct target *target,
			struct error *err __maybe_unused)
{
	static const struct feed_ops ops = { waits_next, waits_stop, waits_close, waits_begin };
	struct waits_feed *waits = xnew(struct waits_feed);

	waits->last_read = clock_now();
	/* In a PID namespace, BPF's thread IDs are not ours. */
	if (!procfs_in_pid_namespace())
		attach(waits, target);
	waits->feed = (struct feed){ &ops, .fd = -1, .ended = !waits->ring };
	return &waits->feed;
}
#endif
