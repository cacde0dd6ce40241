// SPDX-License-Identifier: MIT
#include "analysis/groups.h"

#include <xxhash.h>

static struct group *group_of(struct groups *groups, const struct runner *runner, s32 cpu)
{
	const struct thread *thread = runner->thread;
	struct thread_key key = { .tid = cpu };
	struct group *group;

	if (groups->by == BY_THREAD)
		key = thread_key_of(runner, 0);
	if (groups->by == BY_PROCESS)
		key.tid = thread ? thread->pid : runner->tid ? NO_TID : 0;
	key.tid = max(key.tid, NO_TID);
	group = table_get(&groups->table, &key);
	/* A process is named after its main thread. */
	if (thread && (groups->by == BY_THREAD || !group->thread || thread->tid == thread->pid))
		group->thread = thread;
	return group;
}

static void take_event(void *context, const struct event *event)
{
	const struct sample *sample = event->sample;
	const struct track *track = event->track;
	struct group *group;

	if (!track) {
		group = group_of(
			context,
			&(struct runner){ .thread = sample->view.thread, .tid = sample->tid },
			sample->cpu);
		sample_weight_add(vec_grow_to(&group->by_event, sample->event),
				  (struct sample_weight){ 1, max(sample->period, 1) });
		return;
	}
	group = group_of(context, &track->runner, track->source->cpu);
	group->instructions += event_instructions(event);
	group->cycles += event->kind == EVENT_CYCLES ? event->value : 0;
}

void groups_attach(struct groups *groups, enum grouping by, struct pass *pass)
{
	*groups = (struct groups){ by, .table = TABLE(struct group, key) };
	if (by != BY_NOTHING && by != BY_IMAGE)
		pass_add(pass,
			 (struct analysis){ RANGE_EVENTS | BIT(EVENT_CYCLES) | BIT(EVENT_SAMPLE),
					    take_event, .context = groups });
}

struct numbered_name {
	u64 hash;
	s32 number;
};

/* Many images may have one name, as all generated code does. */
static void add_images(struct groups *groups, const struct functions *functions)
{
	struct table numbers = TABLE(struct numbered_name, hash);

	vec_for_each(function, &functions->list) {
		const struct image *image = function->binary->image;
		struct numbered_name *name = table_get(
			&numbers, &(u64){ XXH3_64bits(image->name, strlen(image->name)) });
		struct group *group;

		name->number = name->number ?: (s32)numbers.entries.count;
		group = table_get(&groups->table, &(struct thread_key){ .tid = name->number });
		group->image = image;
		group->instructions += function->instructions;
		group->cycles += function->cycles;
		sample_weight_add(&group->samples, function->samples);
	}
	table_clear(&numbers);
}

static int most_expensive_first(const void *left, const void *right)
{
	const struct group *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(b->cycles, a->cycles)			     ?:
		       compare(b->instructions, a->instructions)     ?:
		       compare(b->samples.period, a->samples.period) ?:
		       compare(a->key.tid, b->key.tid)		     ?:
		       compare(a->key.birth, b->key.birth);
}

void groups_finish(struct groups *groups, const struct functions *functions,
		   const struct samples *samples)
{
	size_t event = samples->event ? (size_t)(samples->event - samples->events.at) : SIZE_MAX;
	struct group *group;

	if (groups->by == BY_IMAGE)
		add_images(groups, functions);
	table_for_each(group, &groups->table) {
		if (event < group->by_event.count)
			group->samples = group->by_event.at[event];
		if (group->instructions || group->cycles || group->samples.count)
			vec_push(&groups->list, group);
	}
	vec_sort(&groups->list, most_expensive_first);
}

void groups_free(struct groups *groups)
{
	struct group *group;

	table_for_each(group, &groups->table)
		vec_free(&group->by_event);
	table_clear(&groups->table);
	vec_free(&groups->list);
}

char *group_name(const struct groups *groups, const struct group *group)
{
	s32 id = group->key.tid;

	if (group->image)
		return xstrdup(group->image->name);
	if (id < 0)
		return xstrdup(UNKNOWN_NAME);
	if (groups->by == BY_CPU)
		return xasprintf("CPU %d", id);
	if (group->thread && *group->thread->name)
		return xasprintf("%s (%d)", group->thread->name, id);
	return id ? xasprintf("%d", id) : xstrdup("idle (0)");
}
