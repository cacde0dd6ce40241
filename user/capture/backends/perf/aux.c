// SPDX-License-Identifier: MIT
#include "capture/backends/perf/aux.h"

struct buffered_trace {
	struct sink_trace trace;
	const u8 *data;
	size_t data_size;
	u64 offset;
};

static s32 number_of(const struct aux_cpu *cpu)
{
	return cpu->unit.source.fixed.cpu;
}

static struct sink_user *user_of(struct aux *aux, const struct aux_cpu *cpu)
{
	struct sink_user *user = shared_sinks_user(&aux->shared, number_of(cpu));

	user->sink = cpu->sink;
	user->trace_id = cpu->unit.source.fixed.trace_id;
	return user;
}

static void emit_gap(struct aux *aux, enum ttr_gap_reason reason, s32 cpu, u64 start, u64 end)
{
	struct ttr_gap gap = { .time_start = start, .reason = reason, .cpu = cpu, .pid = TTR_NONE };

	aux->emit(aux->context, RECORD(TTR_GAP, end, &gap));
}

static void emit_switch(struct aux *aux, const struct aux_cpu *cpu, u64 time, s32 pid, s32 tid)
{
	struct ttr_switch change = { number_of(cpu), pid, tid, 0 };

	aux->emit(aux->context, RECORD(TTR_SWITCH, time, &change));
}

u64 aux_oldest(const struct aux *aux, u64 time)
{
	vec_for_each(cpu, &aux->cpus)
		if (cpu->undrained_since)
			time = min(time, cpu->undrained_since);
	return time;
}

/* Only per-thread events can race for a shared sink. Per-CPU events start and stop one by one. */
static bool can_race(const struct aux *aux)
{
	return !aux->whole_cpus && !aux->has_own_sinks;
}

static void start(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	aux->starts++;
	if (can_race(aux))
		shared_sinks_start(&aux->shared, user_of(aux, cpu), event->tid);
	cpu->running_since = event->time;
	cpu->stopped_since = 0;
	cpu->undrained_since = cpu->undrained_since ?: event->time;
	emit_switch(aux, cpu, event->time, event->pid, event->tid);
}

static void identify(struct aux *aux, struct aux_cpu *cpu, struct cs_etm_id id)
{
	cpu->unit.source.fixed.trace_id = id.trace_id;
	cpu->sink = id.sink;
	cpu->identified = aux->any_identified = true;
	cpu->announced = false;
}

static void announce(struct aux *aux, struct aux_cpu *cpu, u32 buffer)
{
	struct source_record *source = &cpu->unit.source;

	if (cpu->announced)
		return;
	cpu->announced = true;
	source->fixed.buffer = buffer;
	aux->emit(aux->context, RECORD(TTR_SOURCE, 0, &source->fixed, .tail = source->registers,
				       .tail_size = sizeof(source->registers)));
}

/* Returns the sink's buffer number. The numbers of shared sinks follow those of per-CPU sinks. */
static u32 announce_sink(struct aux *aux, u32 sink)
{
	size_t index = 0;

	while (index < aux->sinks.count && aux->sinks.at[index] != sink)
		index++;
	if (index == aux->sinks.count)
		vec_push(&aux->sinks, sink);
	/* If the kernel allocates trace IDs, the default ID of an unused CPU may be taken. */
	vec_for_each(cpu, &aux->cpus)
		if (cpu->data && cpu->sink == sink && cpu->identified == aux->any_identified)
			announce(aux, cpu, aux->cpus.count + index);
	return aux->cpus.count + index;
}

/* The segment starts at the oldest undrained trace of any CPU, so start times never decrease. */
static void emit_trace(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	size_t at = event->fragment.start % aux->size,
	       first = min(event->fragment.size, aux->size - at);
	struct ttr_trace trace = {
		.time_start = aux_oldest(aux, event->time),
		.buffer = event->fragment.formatted ? announce_sink(aux, cpu->sink) : event->cpu,
		.tid = TTR_NONE,
		.framing = event->fragment.formatted ? TTR_FRAMING_FORMATTER : TTR_FRAMING_NONE,
		.flags = TTR_TRACE_RESTART,
	};

	announce(aux, cpu, trace.buffer);
	aux->emit(aux->context, RECORD(TTR_TRACE, event->time, &trace, .tail = cpu->data + at,
				       .tail_size = first));
	trace.flags = 0;
	if (first < event->fragment.size)
		aux->emit(aux->context, RECORD(TTR_TRACE, event->time, &trace, .tail = cpu->data,
					       .tail_size = event->fragment.size - first));
}

static void stop_own_sink(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	u64 since = cpu->undrained_since ?: event->time_before;

	if (event->fragment.size)
		emit_trace(aux, cpu, event);
	if (event->fragment.sink_full)
		emit_gap(aux, TTR_GAP_SINK_FULL, number_of(cpu), since, event->time);
	if (event->fragment.restarted)
		cpu->running_since = event->time;
	cpu->undrained_since = cpu->running_since;
}

static bool read_buffered(const struct sink_trace *trace, u64 offset, u8 *to, size_t size)
{
	const struct buffered_trace *buffered = container_of(trace, struct buffered_trace, trace);
	size_t at = (buffered->offset + offset) % buffered->data_size;
	size_t first = min(size, buffered->data_size - at);

	memcpy(mempcpy(to, buffered->data + at, first), buffered->data, size - first);
	return true;
}

static enum sink_verdict check_fragment(struct aux *aux, const struct aux_cpu *cpu,
					const struct aux_event *event)
{
	struct buffered_trace buffered = {
		{ event->fragment.size, read_buffered }, cpu->data, aux->size, event->fragment.start
	};
	enum sink_verdict verdict;

	if (!event->fragment.size || !can_race(aux))
		return SINK_WHOLE;
	verdict =
		shared_sinks_collect(&aux->shared, user_of(aux, cpu), event->tid, &buffered.trace);
	if (verdict == SINK_WHOLE || !aux->locked)
		return verdict;
	aux->doubted_since = aux->doubted_since ?: aux_oldest(aux, event->time);
	return SINK_WHOLE;
}

void aux_lose_lock(struct aux *aux, u64 time)
{
	if (aux->doubted_since)
		emit_gap(aux, TTR_GAP_SHARED_SINK, TTR_NONE, aux->doubted_since, time);
	aux->doubted_since = 0;
	aux->locked = false;
}

static void stop_shared_sink(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	enum sink_verdict verdict = check_fragment(aux, cpu, event);
	u64 since = aux_oldest(aux, event->time);
	bool running = false;

	vec_for_each(other, &aux->cpus)
		running |= (other->sink == cpu->sink || !other->identified) && other->running_since;
	if (event->fragment.wrapped)
		emit_gap(aux, TTR_GAP_WRAP, TTR_NONE, since, event->time);
	else if (verdict != SINK_WHOLE)
		emit_gap(aux, TTR_GAP_SHARED_SINK, TTR_NONE, since, event->time);
	if (!event->fragment.size && running)
		return;
	if (event->fragment.size && verdict != SINK_REPEATED)
		emit_trace(aux, cpu, event);
	vec_for_each(other, &aux->cpus)
		if (other->sink == cpu->sink)
			other->undrained_since = other->running_since;
}

static void stop(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	/* If the record is empty, the trace that was in the sink is lost too. */
	if (event->fragment.disabled && !cpu->disabled_since)
		cpu->disabled_since =
			event->fragment.size ? event->time : aux_oldest(aux, event->time);
	if (event->fragment.sink_error)
		emit_gap(aux, TTR_GAP_SINK_ERROR, number_of(cpu), event->time_before, event->time);
	cpu->running_since = 0;
	aux->has_own_sinks |= !event->fragment.formatted;
	if (event->fragment.formatted)
		stop_shared_sink(aux, cpu, event);
	else
		stop_own_sink(aux, cpu, event);
	if (cpu->running_since)
		return;
	cpu->stopped_since = cpu->disabled_since ? 0 : event->time;
	emit_switch(aux, cpu, event->time, TTR_NONE, TTR_NONE);
}

static void switch_target(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	shared_sinks_run(&aux->shared, user_of(aux, cpu), event->tid);
	if (event->arrives) {
		cpu->running_since = cpu->running_since ?: event->time;
		cpu->undrained_since = cpu->undrained_since ?: event->time;
		emit_switch(aux, cpu, event->time, event->pid, event->tid);
	} else if (!aux->whole_cpus) {
		emit_switch(aux, cpu, event->time, TTR_NONE, TTR_NONE);
	}
}

/* A CPU that stops while another still uses the sink writes no AUX record. */
static void switch_any(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	struct sink_user *user = user_of(aux, cpu);

	if (user->thread == event->tid)
		return;
	shared_sinks_leave(&aux->shared, user);
	cpu->running_since = 0;
}

static void lose(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	emit_gap(aux, TTR_GAP_RING_FULL, number_of(cpu), event->time_before, event->time);
	emit_gap(aux, TTR_GAP_SWITCHES, number_of(cpu), event->time_before, event->time);
	/* One of the lost records may have reported that the event was disabled. */
	cpu->disabled_since = cpu->disabled_since ?: event->time;
}

void aux_take(struct aux *aux, const struct aux_event *event)
{
	struct aux_cpu *cpu = &aux->cpus.at[event->cpu];

	if (!cpu->data)
		emit_gap(aux, TTR_GAP_NO_SOURCE, number_of(cpu), event->time_before, event->time);
	else if (event->type == PERF_RECORD_ITRACE_START)
		start(aux, cpu, event);
	else if (event->type == PERF_RECORD_AUX_OUTPUT_HW_ID)
		identify(aux, cpu, cs_etm_id_of(event->hw_id));
	else if (event->type == PERF_RECORD_AUX)
		stop(aux, cpu, event);
	else if (event->type == PERF_RECORD_LOST)
		lose(aux, cpu, event);
	else if (event->type == AUX_ANY_SWITCH)
		switch_any(aux, cpu, event);
	else
		switch_target(aux, cpu, event);
}

void aux_resume(struct aux *aux, struct aux_cpu *cpu, u64 time)
{
	if (cpu->disabled_since)
		emit_gap(aux, TTR_GAP_RING_FULL, number_of(cpu), cpu->disabled_since, time);
	cpu->disabled_since = 0;
}

void aux_finish(struct aux *aux, u64 time)
{
	if (can_race(aux) && !aux->locked && shared_sinks_finish(&aux->shared) != SINK_WHOLE)
		emit_gap(aux, TTR_GAP_SHARED_SINK, TTR_NONE, aux_oldest(aux, time), time);
	vec_for_each(cpu, &aux->cpus) {
		aux_resume(aux, cpu, max(time, cpu->disabled_since));
		/* An event of a whole CPU stops sooner only if that goes offline. */
		if (aux->whole_cpus && cpu->stopped_since && cpu->stopped_since < time)
			emit_gap(aux, TTR_GAP_NO_SOURCE, number_of(cpu), cpu->stopped_since, time);
	}
}

void aux_init(struct aux *aux, aux_emit_fn *emit, void *context)
{
	*aux = (struct aux){ .emit = emit, .context = context };
	shared_sinks_init(&aux->shared);
}

void aux_free(struct aux *aux)
{
	vec_free(&aux->cpus);
	vec_free(&aux->sinks);
	shared_sinks_free(&aux->shared);
}
