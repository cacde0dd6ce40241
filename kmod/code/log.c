// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "clock.h"
#include "log.h"

#define ENTRIES_MAX (SZ_64M / PAGE_SIZE)
/* A page of 64 KiB would not fit the smallest ring. */
#define PIECE_SIZE SZ_4K

struct entry {
	struct list_head link;
	struct tracetool_code record; /* what has not been written yet */
	struct page *bytes;	      /* or NULL */
};

void tt_code_log_init(struct tt_code_log *log)
{
	mutex_init(&log->lock);
	INIT_LIST_HEAD(&log->entries);
}

static void log_remove(struct tt_code_log *log, struct entry *entry)
{
	list_del(&entry->link);
	WRITE_ONCE(log->count, log->count - 1);
	if (entry->bytes)
		put_page(entry->bytes);
	kfree(entry);
}

void tt_code_log_destroy(struct tt_code_log *log)
{
	struct entry *entry, *next;

	list_for_each_entry_safe(entry, next, &log->entries, link)
		log_remove(log, entry);
}

bool tt_code_log_add(struct tt_code_log *log, const struct tracetool_code *record,
		     struct page *bytes)
{
	struct entry *entry;

	if (READ_ONCE(log->count) >= ENTRIES_MAX)
		return false;
	entry = kmalloc(sizeof(*entry), GFP_KERNEL | __GFP_NOWARN);
	if (!entry)
		return false;
	*entry = (struct entry){ .record = *record, .bytes = bytes };
	if (bytes)
		get_page(bytes);

	mutex_lock(&log->lock);
	entry->record.time = tt_now();
	list_add_tail(&entry->link, &log->entries);
	WRITE_ONCE(log->count, log->count + 1);
	mutex_unlock(&log->lock);
	return true;
}

static bool entry_write(struct entry *entry, struct tt_ring *ring)
{
	struct tracetool_code *rest = &entry->record;

	if (!entry->bytes)
		return tt_ring_put(ring, TRACETOOL_RECORD_CODE, rest);
	for (; rest->size; rest->start += PIECE_SIZE, rest->size -= PIECE_SIZE) {
		struct tracetool_code piece = *rest;

		piece.size = PIECE_SIZE;
		if (!tt_ring_write(ring, TRACETOOL_RECORD_CODE, &piece, sizeof(piece),
				   page_address(entry->bytes) + offset_in_page(piece.start),
				   PIECE_SIZE))
			return false;
	}
	return true;
}

bool tt_code_log_drain(struct tt_code_log *log, struct tt_ring *ring)
{
	struct entry *entry, *next;
	bool emptied;

	mutex_lock(&log->lock);
	list_for_each_entry_safe(entry, next, &log->entries, link) {
		if (!entry_write(entry, ring))
			break;
		log_remove(log, entry);
	}
	emptied = !log->count;
	mutex_unlock(&log->lock);
	return emptied;
}
