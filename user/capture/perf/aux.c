// SPDX-License-Identifier: MIT
#include "capture/perf/aux.h"

#include <xxhash.h>

static s32 number_of(const struct aux_cpu *cpu)
{
	return cpu->unit.source.fixed.cpu;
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

static bool is_formatted(const struct aux_event *event)
{
	return (event->flags & PERF_AUX_FLAG_PMU_FORMAT_TYPE_MASK) !=
	       PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW;
}

u64 aux_oldest(const struct aux *aux, u64 time)
{
	vec_for_each(cpu, &aux->cpus)
		if (cpu->undrained_since)
			time = min(time, cpu->undrained_since);
	return time;
}

static void start(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	cpu->running_since = event->time;
	cpu->stopped_since = 0;
	cpu->undrained_since = cpu->undrained_since ?: event->time;
	emit_switch(aux, cpu, event->time, event->pid, event->tid);
}

static void identify(struct aux *aux, struct aux_cpu *cpu, u64 id)
{
	bool names_sink = bits(id, 59, 56);

	cpu->unit.source.fixed.trace_id = bits(id, 6, 0);
	cpu->sink = names_sink ? bits(id, 39, 8) : 0;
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

/* Shared sinks are numbered after the CPUs' own. */
static u32 announce_sink(struct aux *aux, u32 sink)
{
	size_t index = 0;

	while (index < aux->sinks.count && aux->sinks.at[index] != sink)
		index++;
	if (index == aux->sinks.count)
		vec_push(&aux->sinks, sink);
	/* Once the kernel gives out IDs, that of a CPU which never ran may be another's. */
	vec_for_each(cpu, &aux->cpus)
		if (cpu->data && cpu->sink == sink && cpu->identified == aux->any_identified)
			announce(aux, cpu, aux->cpus.count + index);
	return aux->cpus.count + index;
}

/* It begins with the oldest trace of any CPU, so that later segments never begin earlier. */
static void emit_trace(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	size_t at = event->offset % aux->size, first = min(event->size, aux->size - at);
	struct ttr_trace trace = {
		.time_start = aux_oldest(aux, event->time),
		.buffer = is_formatted(event) ? announce_sink(aux, cpu->sink) : event->cpu,
		.tid = TTR_NONE,
		.framing = is_formatted(event) ? TTR_FRAMING_FORMATTER : TTR_FRAMING_NONE,
		.flags = TTR_TRACE_RESTART,
	};

	announce(aux, cpu, trace.buffer);
	aux->emit(aux->context, RECORD(TTR_TRACE, event->time, &trace, .tail = cpu->data + at,
				       .tail_size = first));
	trace.flags = 0;
	if (first < event->size)
		aux->emit(aux->context, RECORD(TTR_TRACE, event->time, &trace, .tail = cpu->data,
					       .tail_size = event->size - first));
}

static void stop_own_sink(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	u64 since = cpu->undrained_since ?: event->time_before;

	if (event->size)
		emit_trace(aux, cpu, event);
	if (event->flags & PERF_AUX_FLAG_COLLISION)
		emit_gap(aux, TTR_GAP_SINK_FULL, number_of(cpu), since, event->time);
	/* The sink's interrupt starts it again. */
	if (event->flags & PERF_AUX_FLAG_COLLISION && !(event->flags & PERF_AUX_FLAG_TRUNCATED))
		cpu->running_since = event->time;
	cpu->undrained_since = cpu->running_since;
}

/* The same wherever it lies in the buffer. */
static u64 hash_trace(const struct aux *aux, const struct aux_cpu *cpu,
		      const struct aux_event *event)
{
	size_t at = event->offset % aux->size, first = min(event->size, aux->size - at);
	XXH3_state_t state;

	XXH3_64bits_reset(&state);
	XXH3_64bits_update(&state, cpu->data + at, first);
	XXH3_64bits_update(&state, cpu->data, event->size - first);
	return XXH3_64bits_digest(&state);
}

/*
 * Linux stops a shared sink and releases it in two steps. A CPU that starts between them joins a
 * stopped sink: its trace is lost, and the last CPU to stop is given the previous trace again.
 * Only a CPU that ran alone both times can really repeat itself.
 */
static bool is_repeat(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event,
		      bool shared)
{
	u64 hash = hash_trace(aux, cpu, event);
	bool repeat = false;

	vec_for_each(other, &aux->cpus) {
		repeat |= (shared || other != cpu) && other->hash == hash;
		if (other->sink == cpu->sink && other->hash != hash)
			other->hash = 0;
	}
	cpu->hash = hash;
	return repeat;
}

static void stop_shared_sink(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	u64 since = aux_oldest(aux, event->time);
	unsigned int running = 0, undrained = 0;

	vec_for_each(other, &aux->cpus) {
		running += (other->sink == cpu->sink || !other->identified) && other->running_since;
		undrained += other->sink == cpu->sink && other->undrained_since;
	}
	if (!event->size && running)
		return;
	if (event->flags & PERF_AUX_FLAG_TRUNCATED && event->size)
		emit_gap(aux, TTR_GAP_WRAP, TTR_NONE, since, event->time);
	/* Likewise, two CPUs that stop at once each leave the trace to the other. */
	if (event->size ? is_repeat(aux, cpu, event, undrained > 1) : undrained > 1)
		emit_gap(aux, TTR_GAP_SHARED_SINK, TTR_NONE, since, event->time);
	else if (event->size)
		emit_trace(aux, cpu, event);
	vec_for_each(other, &aux->cpus)
		if (other->sink == cpu->sink)
			other->undrained_since = other->running_since;
}

static void stop(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	/* With nothing to show, what the sink held is lost too. */
	if (event->flags & PERF_AUX_FLAG_TRUNCATED && !cpu->disabled_since)
		cpu->disabled_since = event->size ? event->time : aux_oldest(aux, event->time);
	if (event->flags & PERF_AUX_FLAG_PARTIAL)
		emit_gap(aux, TTR_GAP_SINK_ERROR, number_of(cpu), event->time_before, event->time);
	cpu->running_since = 0;
	if (is_formatted(event))
		stop_shared_sink(aux, cpu, event);
	else
		stop_own_sink(aux, cpu, event);
	if (cpu->running_since)
		return;
	cpu->stopped_since = cpu->disabled_since ? 0 : event->time;
	emit_switch(aux, cpu, event->time, TTR_NONE, TTR_NONE);
}

static void lose(struct aux *aux, struct aux_cpu *cpu, const struct aux_event *event)
{
	emit_gap(aux, TTR_GAP_RING_FULL, number_of(cpu), event->time_before, event->time);
	emit_gap(aux, TTR_GAP_SWITCHES, number_of(cpu), event->time_before, event->time);
	/* One of the lost records may have said so. */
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
		identify(aux, cpu, event->flags);
	else if (event->type == PERF_RECORD_AUX)
		stop(aux, cpu, event);
	else if (event->type == PERF_RECORD_LOST)
		lose(aux, cpu, event);
	else
		emit_switch(aux, cpu, event->time, event->pid, event->tid);
}

void aux_resume(struct aux *aux, struct aux_cpu *cpu, u64 time)
{
	if (cpu->disabled_since)
		emit_gap(aux, TTR_GAP_RING_FULL, number_of(cpu), cpu->disabled_since, time);
	cpu->disabled_since = 0;
}

void aux_end_cpus(struct aux *aux, u64 time)
{
	vec_for_each(cpu, &aux->cpus)
		if (cpu->stopped_since && cpu->stopped_since < time)
			emit_gap(aux, TTR_GAP_NO_SOURCE, number_of(cpu), cpu->stopped_since, time);
}

void aux_free(struct aux *aux)
{
	vec_free(&aux->cpus);
	vec_free(&aux->sinks);
}
