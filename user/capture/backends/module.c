// SPDX-License-Identifier: MIT
/* The module backend: converts the records in tracetool.ko's ring to the capture file's. */
#include <errno.h>

#include "base/clock.h"
#include "capture/backends/backend.h"
#include "capture/timeline.h"
#include "module/session.h"

#define SINKS_MAX 4096
/* Trace arrives within milliseconds, so after this much silence none is still on its way. */
#define QUIET_NS (10ULL * NS_PER_SECOND)

struct module_feed {
	struct feed feed;
	struct module_session session;
	struct timeline *timeline;
	bool reports_code;
	bool filtered, all_cpus;
	bool ordered; /* even if each CPU has its own sink */
	bool formatted[SINKS_MAX];
	u64 quiet_since; /* when the current silence began, or zero */
	u64 batch_bytes;

	/* Storage for the fixed part of the last record returned. Its tail stays in the ring. */
	union {
		struct source_record source;
		struct ttr_trace trace;
		struct ttr_gap gap;
		struct ttr_switch change;
		struct ttr_clock clock;
		struct ttr_hold hold;
	} fixed;
};

static struct module_feed *module_of(struct feed *feed)
{
	return container_of(feed, struct module_feed, feed);
}

/* The module gives zero for no process or thread. */
static s32 task_id(u32 id)
{
	return id ? (s32)id : TTR_NONE;
}

static u8 source_flags(const struct module_feed *module, const struct tracetool_source *from)
{
	bool ordered = module->ordered || from->header.flags & TRACETOOL_SOURCE_FORMATTED;

	return (module->filtered ? TTR_SOURCE_FILTERED : 0) |
	       (module->all_cpus && ordered ? TTR_SOURCE_FOLLOWS : 0);
}

static struct record convert_source(struct module_feed *module, const struct tracetool_source *from)
{
	struct source_record *source = &module->fixed.source;

	module->formatted[from->sink % SINKS_MAX] = from->header.flags & TRACETOOL_SOURCE_FORMATTED;
	/* The capture format and the module number protocols and thread ID fields alike. */
	*source = (struct source_record){
		.fixed = { .buffer = from->sink,
			   .cpu = from->cpu,
			   .trace_id = from->trace_id,
			   .protocol = from->protocol,
			   .tid_field = from->tid_field,
			   .flags = source_flags(module, from) },
		.registers = { { TTR_TRCCONFIGR, from->trcconfigr },
			       { TTR_TRCIDR0, from->trcidr0 },
			       { TTR_TRCIDR1, from->trcidr1 },
			       { TTR_TRCIDR2, from->trcidr2 },
			       { TTR_TRCIDR8, from->trcidr8 },
			       { TTR_TRCDEVARCH, from->trcdevarch },
			       { TTR_TRCAUTHSTATUS, from->trcauthstatus } },
	};
	return *RECORD(TTR_SOURCE, 0, &source->fixed, .tail = source->registers,
		       .tail_size = sizeof(source->registers));
}

static struct record convert_trace(struct module_feed *module, const struct tracetool_trace *from)
{
	module->quiet_since = 0;
	module->fixed.trace = (struct ttr_trace){
		.time_start = from->time_start,
		.buffer = from->sink,
		.tid = TTR_NONE,
		.framing = module->formatted[from->sink % SINKS_MAX] ? TTR_FRAMING_FORMATTER :
								       TTR_FRAMING_NONE,
		.flags = (from->header.flags & TRACETOOL_PIECE_FIRST ? TTR_TRACE_RESTART : 0) |
			 (from->header.flags & TRACETOOL_PIECE_ORDERED ? TTR_TRACE_ORDERED : 0),
	};
	return *RECORD(TTR_TRACE, from->time_end, &module->fixed.trace,
		       .tail = (const u8 *)from + from->header.size - from->size,
		       .tail_size = from->size);
}

static struct record convert_gap(struct module_feed *module, const struct tracetool_gap *from)
{
	static const enum ttr_gap_reason reasons[] = {
		[TRACETOOL_GAP_RING_FULL] = TTR_GAP_RING_FULL,
		[TRACETOOL_GAP_WRAP] = TTR_GAP_WRAP,
		[TRACETOOL_GAP_SINK_ERROR] = TTR_GAP_SINK_ERROR,
		[TRACETOOL_GAP_UNORDERED] = TTR_GAP_CODE_REPLACED,
		[TRACETOOL_GAP_PAUSED] = TTR_GAP_PAUSED,
		[TRACETOOL_GAP_NO_SOURCE] = TTR_GAP_NO_SOURCE,
		[TRACETOOL_GAP_PRIVILEGED] = TTR_GAP_PRIVILEGED,
		[TRACETOOL_GAP_SWITCHES] = TTR_GAP_SWITCHES,
		[TRACETOOL_GAP_SWAP] = TTR_GAP_SWAP,
		[TRACETOOL_GAP_NO_MEMORY] = TTR_GAP_NO_MEMORY,
		[TRACETOOL_GAP_SINK_FULL] = TTR_GAP_SINK_FULL,
		[TRACETOOL_GAP_GUEST] = TTR_GAP_GUEST,
	};

	if (from->reason == TRACETOOL_GAP_CODE) {
		module->timeline->code_lost_since =
			module->timeline->code_lost_since ?: from->time_start;
		return (struct record){ 0 };
	}
	module->fixed.gap = (struct ttr_gap){
		.time_start = from->time_start,
		.bytes = from->bytes,
		.reason =
			from->reason < ARRAY_SIZE(reasons) ? reasons[from->reason] : TTR_GAP_OTHER,
		.cpu = from->cpu,
		.pid = task_id(from->pid),
	};
	return *RECORD(TTR_GAP, from->time_end, &module->fixed.gap);
}

static struct record convert_switch(struct module_feed *module, const struct tracetool_switch *from)
{
	bool idle = from->header.flags & TRACETOOL_SWITCH_IDLE;

	module->fixed.change = (struct ttr_switch){
		.cpu = from->cpu,
		.pid = idle ? 0 : task_id(from->pid),
		.tid = idle ? 0 : task_id(from->tid),
	};
	return *RECORD(TTR_SWITCH, from->time, &module->fixed.change);
}

static struct record convert_clock(struct module_feed *module, const struct tracetool_clock *from)
{
	module->fixed.clock = (struct ttr_clock){
		.counter = from->counter,
		.frequency = from->frequency,
		.flags = from->header.flags & TRACETOOL_CLOCK_IS_TIMESTAMP ? TTR_CLOCK_IN_TRACE : 0,
	};
	return *RECORD(TTR_CLOCK, from->time, &module->fixed.clock);
}

static struct record convert_hold(struct module_feed *module, const struct tracetool_hold *from)
{
	module->fixed.hold = (struct ttr_hold){ from->time_start };
	return *RECORD(TTR_HOLD, from->time_end, &module->fixed.hold);
}

static enum code_kind kind_of_bytes(u32 flags)
{
	if (flags & TRACETOOL_CODE_LOADED)
		return CODE_NEW_BYTES;
	return flags & TRACETOOL_CODE_MOVED ? CODE_MOVED_BYTES : CODE_BYTES;
}

static void pass_code(struct module_feed *module, const struct tracetool_code *from)
{
	const struct extent addresses = { from->start, from->start + from->size };
	struct code_report code = { CODE_UNKNOWN,
				    .fenced = !(from->header.flags & TRACETOOL_CODE_KERNEL) };
	const u8 *bytes = NULL;

	if (from->kind == TRACETOOL_CODE_BYTES) {
		code.kind = kind_of_bytes(from->header.flags);
		bytes = (const u8 *)from + from->header.size - from->size;
	} else if (from->kind == TRACETOOL_CODE_FILE) {
		code.kind = CODE_OF_FILE;
	} else if (from->header.flags & TRACETOOL_CODE_RACED) {
		code.kind = CODE_RACED;
	}
	if (from->header.flags & TRACETOOL_CODE_SHARED)
		code.shared =
			(struct shared_file){ (u64)from->minor << 32 | from->major, from->inode };
	timeline_code(module->timeline, from->time, task_id(from->pid), addresses, code, bytes);
	if (code.kind == CODE_NEW_BYTES)
		kernel_names_seek(&module->timeline->kernel_names, from->time, addresses);
}

/* If the module stopped tracing unasked, the rest of the run is a gap. */
static struct record convert_end(struct module_feed *module, const struct tracetool_end *from)
{
	module->feed.ended = true;
	if (from->reason == TRACETOOL_END_STOPPED)
		return (struct record){ 0 };
	module->fixed.gap = ttr_gap_of(
		from->reason == TRACETOOL_END_SINK_ERROR ? TTR_GAP_SINK_ERROR : TTR_GAP_STOPPED,
		from->time, TTR_NONE);
	return *RECORD(TTR_GAP, 0, &module->fixed.gap);
}

/* Returns a record of type zero if there is nothing to write. */
static struct record convert(struct module_feed *module, const void *from)
{
	switch (((const struct tracetool_record *)from)->type) {
	case TRACETOOL_RECORD_SOURCE:
		return convert_source(module, from);
	case TRACETOOL_RECORD_TRACE:
		return convert_trace(module, from);
	case TRACETOOL_RECORD_GAP:
		return convert_gap(module, from);
	case TRACETOOL_RECORD_SWITCH:
		return convert_switch(module, from);
	case TRACETOOL_RECORD_CLOCK:
		return convert_clock(module, from);
	case TRACETOOL_RECORD_HOLD:
		return convert_hold(module, from);
	case TRACETOOL_RECORD_END:
		return convert_end(module, from);
	case TRACETOOL_RECORD_CODE:
		pass_code(module, from);
		return (struct record){ 0 };
	default:
		return (struct record){ 0 };
	}
}

/*
 * With filters there may be no trace for hours. Advance @settled during a silence, so that sideband
 * records are written out and do not pile up in memory.
 */
static void end_batch(struct module_feed *module)
{
	u64 now = clock_now();

	/* Trace may be waiting in the sink, behind a ring that other records have filled. */
	if (module->batch_bytes > module->session.mapped_size / 4)
		module->quiet_since = 0;
	module->batch_bytes = 0;
	if (module->quiet_since && now < module->quiet_since + QUIET_NS)
		return;
	module->feed.settled = max(module->feed.settled, module->quiet_since);
	module->quiet_since = now;
}

static bool feed_next(struct feed *feed, struct record *record)
{
	struct module_feed *module = module_of(feed);
	const struct tracetool_record *header;

	while ((header = module_next(&module->session))) {
		module->batch_bytes += header->size;
		*record = convert(module, header);
		if (record->type)
			return true;
	}
	end_batch(module);
	return false;
}

static int feed_begin(struct feed *feed, struct timeline *timeline,
		      struct error *err __maybe_unused)
{
	module_of(feed)->timeline = timeline;
	timeline->backend_reports_code = module_of(feed)->reports_code;
	return 0;
}

static int feed_stop(struct feed *feed, struct error *err)
{
	struct module_session *session = &module_of(feed)->session;

	module_begin(session, TRACETOOL_CMD_STOP);
	return module_send(session, NULL, NULL, err);
}

static void feed_close(struct feed *feed)
{
	struct module_feed *module = module_of(feed);

	module_close(&module->session);
	free(module);
}

static u32 trace_flags(const struct trace_options *options, const struct target *target)
{
	return TRACETOOL_TRACE_SWITCHES |
	       (target->scope == TARGET_COMMAND ? TRACETOOL_TRACE_ON_EXEC : 0) |
	       (target->scope == TARGET_CPUS ? TRACETOOL_TRACE_ALL : 0) |
	       (options->kernel ? TRACETOOL_TRACE_KERNEL : 0) |
	       (options->lossless ? TRACETOOL_TRACE_LOSSLESS : 0) |
	       (options->timestamps ? TRACETOOL_TRACE_TIMESTAMPS : 0) |
	       (options->cycles ? TRACETOOL_TRACE_CYCLES : 0) |
	       (options->return_stack ? TRACETOOL_TRACE_RETURN_STACK : 0);
}

static void put_cpus(struct nlmsghdr *message, const id_list *cpus)
{
	u32 mask[CPUS_MAX / 32] = { 0 };

	vec_for_each(cpu, cpus)
		mask[*cpu / 32] |= 1U << *cpu % 32;
	mnl_attr_put(message, TRACETOOL_A_CPUS, (*vec_last(cpus) / 32 + 1) * sizeof(*mask), mask);
}

static int start_trace(struct module_session *session, const struct trace_request *request,
		       u32 more_flags, struct error *err)
{
	struct nlmsghdr *message = module_begin(session, TRACETOOL_CMD_TRACE);
	const struct target *target = request->target;

	mnl_attr_put_u32(message, TRACETOOL_A_TRACE_FLAGS,
			 trace_flags(request->options, target) | more_flags);
	if (target->scope != TARGET_CPUS)
		mnl_attr_put_u32(message, TRACETOOL_A_PID, target->pid);
	if (target->options->cpus)
		put_cpus(message, &target->cpus);
	if (request->options->sink_size)
		mnl_attr_put_u64(message, TRACETOOL_A_SINK_SIZE, request->options->sink_size);
	if (request->filters.count)
		mnl_attr_put(message, TRACETOOL_A_FILTERS,
			     request->filters.count * sizeof(*request->filters.at),
			     request->filters.at);
	return module_send(session, NULL, NULL, err);
}

/* Without kprobes the module cannot report code, which then has to be copied through /proc. */
static int start(struct module_feed *module, const struct trace_request *request, struct error *err)
{
	module->reports_code = !start_trace(&module->session, request, TRACETOOL_TRACE_CODE, err);
	if (module->reports_code)
		return 0;
	return err->code == EOPNOTSUPP ? start_trace(&module->session, request, 0, err) : -1;
}

struct feed *module_backend_open(const struct trace_request *request, struct error *err)
{
	static const struct feed_ops ops = { feed_next, feed_stop, feed_close, feed_begin };
	struct module_feed *module = xnew(struct module_feed);

	if (module_open(&module->session, request->options->buffer_size, err) ||
	    start(module, request, err)) {
		feed_close(&module->feed);
		return NULL;
	}
	module->filtered = request->filters.count;
	module->all_cpus = !request->target->options->cpus;
	module->ordered = request->options->timestamps || request->target->cpus.count == 1;
	module->feed =
		(struct feed){ &ops,	       "module",	   module->session.fd,
			       .traces = true, .cuts = CUTS_EXECS, .reports_privileged = true };
	return &module->feed;
}
