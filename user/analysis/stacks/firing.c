// SPDX-License-Identifier: MIT
#include "analysis/stacks/firing.h"

static bool is_timed(const struct input *input, const struct track *track)
{
	return input->clock.known && !input->clock.adrift && track->time_quality != TIME_UNKNOWN;
}

/* Any other hit during the call is that of a recursive call, which is shorter. */
static bool consider_return(struct firing *firing, const struct input *input,
			    const struct track *track, u64 length)
{
	const struct trigger *trigger = &input->trigger;
	u64 time = trace_time(&input->clock, track->time), error = input->clock.error;
	u64 earliest = trigger->time - trigger->duration + min(error, trigger->duration / 2);
	bool timed = is_timed(input, track);

	if ((timed && (time < earliest || time > trigger->time + error)) || length < firing->length)
		return false;
	*firing = (struct firing){ true, timed && error < trigger->duration / 2, .length = length };
	return true;
}

/* It is the last hit before the trigger's time. Without times, the first is likelier. */
static bool consider_entry(struct firing *firing, const struct input *input,
			   const struct track *track)
{
	u64 time = trace_time(&input->clock, track->time), error = input->clock.error;
	bool timed = is_timed(input, track);

	firing->is_latest = false;
	if (firing->has_fired || (timed && time > input->trigger.time + error))
		return false;
	firing->is_latest =
		!firing->found || firing->is_quiet || (timed && time <= input->trigger.time);
	firing->close_hits += time + error > input->trigger.time;
	firing->certain = timed && firing->close_hits <= 1;
	firing->found = true;
	firing->is_quiet = false;
	return firing->is_latest;
}

/* The recorder's BPF program reads the stack only when it fires. */
void firing_note_call(struct firing *firing, const char *name)
{
	if (!firing->is_latest || firing->has_fired)
		return;
	firing->has_fired = !strcmp(name, "bpf_get_stack");
	if (firing->has_fired || !strcmp(name, "trace_call_bpf")) {
		firing->is_quiet = !firing->has_fired;
		firing->certain = firing->has_fired;
	}
}

bool firing_consider(struct firing *firing, const struct input *input, const struct track *track,
		     u64 length)
{
	const struct trigger *trigger = &input->trigger;

	if (track->segment_end + trigger->duration < trigger->time ||
	    track->segment_start > trigger->time)
		return false;
	return trigger->duration ? consider_return(firing, input, track, length) :
				   consider_entry(firing, input, track);
}
