// SPDX-License-Identifier: MIT
#include "decode/sideband.h"

static size_t size_of(const struct sideband_event *entry)
{
	return sizeof(*entry) +
	       (entry->event.kind == EVENT_SAMPLE ? sample_size(entry->event.sample) : 0);
}

void sideband_add(struct sideband_queue *queue, const struct input_item *item, u64 position)
{
	struct sideband_event *entry = xrealloc(NULL, 1, sizeof(*entry));

	if (item->kind == ITEM_SAMPLE)
		*entry = (struct sideband_event){
			NULL, item->sample.time, position,
			.event = { EVENT_SAMPLE, .sample = sample_copy(&item->sample) }
		};
	else
		*entry = (struct sideband_event){ NULL,
						  item->context_switch.time,
						  position,
						  { EVENT_SWITCH,
						    .context_switch = &entry->context_switch },
						  item->context_switch };
	*(queue->oldest ? &queue->newest->next : &queue->oldest) = entry;
	queue->newest = entry;
	queue->bytes += size_of(entry);
}

const struct event *sideband_take(struct sideband_queue *queue)
{
	if (queue->taken && queue->taken->event.kind == EVENT_SAMPLE)
		free((void *)queue->taken->event.sample);
	free(queue->taken);
	queue->taken = queue->oldest;
	if (!queue->taken)
		return NULL;
	queue->oldest = queue->taken->next;
	queue->bytes -= size_of(queue->taken);
	return &queue->taken->event;
}
