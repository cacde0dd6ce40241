// SPDX-License-Identifier: MIT
#include "decode/sideband.h"

static void add_wait(struct sideband_queue *queue, const struct wait *wait)
{
	struct sideband_event **link = queue->last_wait ? &queue->last_wait->next : &queue->oldest;
	struct sideband_event *entry = xnew(struct sideband_event);

	*entry = (struct sideband_event){ *link, .size = sizeof(*entry),
					  .event = { EVENT_WAIT, .wait = &entry->wait },
					  .wait = *wait };
	if (!*link)
		queue->newest = entry;
	*link = queue->last_wait = entry;
	queue->bytes += entry->size;
}

static void add_in_order(struct sideband_queue *queue, const struct input_item *item, u64 position)
{
	size_t size =
		sizeof(struct sideband_event) +
		(item->kind == ITEM_SAMPLE ? sample_size(&item->sample) - sizeof(item->sample) : 0);
	struct sideband_event *entry = allocated(malloc(size));

	*entry = (struct sideband_event){ .position = position, .size = size };
	if (item->kind == ITEM_SAMPLE) {
		sample_copy_to(&entry->sample, &item->sample);
		entry->event = (struct event){ EVENT_SAMPLE, .sample = &entry->sample };
		entry->time = item->sample.time;
	} else {
		entry->context_switch = item->context_switch;
		entry->event =
			(struct event){ EVENT_SWITCH, .context_switch = &entry->context_switch };
		entry->time = item->context_switch.time;
	}
	*(queue->oldest ? &queue->newest->next : &queue->oldest) = entry;
	queue->newest = entry;
	queue->bytes += entry->size;
}

void sideband_add(struct sideband_queue *queue, const struct input_item *item, u64 position)
{
	if (item->kind == ITEM_WAIT)
		add_wait(queue, &item->wait);
	else
		add_in_order(queue, item, position);
}

const struct event *sideband_take(struct sideband_queue *queue)
{
	free(queue->taken);
	queue->taken = queue->oldest;
	if (!queue->taken)
		return NULL;
	if (queue->taken == queue->last_wait)
		queue->last_wait = NULL;
	queue->oldest = queue->taken->next;
	queue->bytes -= queue->taken->size;
	return &queue->taken->event;
}
