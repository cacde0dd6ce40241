/* SPDX-License-Identifier: GPL-2.0 */
/* The ring of records that user space maps. It has one writer at a time. */
#ifndef TT_RING_H
#define TT_RING_H

#include <linux/poll.h>
#include <linux/tracetool.h>

struct tt_ring {
	struct tracetool_ring_control *control;
	void *data;
	/* User space can write to the control page, so only these copies are trusted. */
	size_t size;
	u64 head;
	bool ended;
	wait_queue_head_t readers;
};

struct tt_ring *tt_ring_create(size_t size);
void tt_ring_destroy(struct tt_ring *ring);
int tt_ring_mmap(struct tt_ring *ring, struct vm_area_struct *vma);
__poll_t tt_ring_poll(struct tt_ring *ring, struct file *file, poll_table *wait);

/* The size of the largest record that fits now. */
size_t tt_ring_room(const struct tt_ring *ring);
/* Writes @size bytes at @record and then the payload as one record, or returns false. NMI-safe. */
bool tt_ring_append(struct tt_ring *ring, u16 type, void *record, size_t size, const void *payload,
		    size_t payload_size);
/* Not from an NMI, nor under the run-queue lock. */
void tt_ring_wake(struct tt_ring *ring);
/* Appends, and wakes the readers. */
bool tt_ring_write(struct tt_ring *ring, u16 type, void *record, size_t size, const void *payload,
		   size_t payload_size);

#define tt_ring_put(ring, type, record) tt_ring_write(ring, type, record, sizeof(*(record)), "", 0)

#endif
