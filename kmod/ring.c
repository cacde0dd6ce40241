// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "ring.h"

struct tt_ring *tt_ring_create(size_t size)
{
	struct tt_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL);

	if (!ring)
		return NULL;
	/* The user chooses the size, so fail quietly instead of invoking the OOM killer. */
	ring->control = __vmalloc(PAGE_SIZE + size,
				  GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!ring->control) {
		kfree(ring);
		return NULL;
	}
	ring->control->abi_version = TRACETOOL_ABI_VERSION;
	ring->control->data_offset = PAGE_SIZE;
	ring->control->data_size = size;
	ring->data = (void *)ring->control + PAGE_SIZE;
	ring->size = size;
	init_waitqueue_head(&ring->readers);
	return ring;
}

void tt_ring_destroy(struct tt_ring *ring)
{
	vfree(ring->control);
	kfree(ring);
}

int tt_ring_mmap(struct tt_ring *ring, struct vm_area_struct *vma)
{
	unsigned long size = vma->vm_end - vma->vm_start;
	int ret = 0;

	/* In a private mapping the reader's tail would never reach us. */
	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff || size > PAGE_SIZE + ring->size)
		return -EINVAL;
	for (unsigned long at = 0; !ret && at < size; at += PAGE_SIZE)
		ret = vm_insert_page(vma, vma->vm_start + at,
				     vmalloc_to_page((void *)ring->control + at));
	return ret;
}

__poll_t tt_ring_poll(struct tt_ring *ring, struct file *file, poll_table *wait)
{
	__poll_t events = 0;

	poll_wait(file, &ring->readers, wait);
	/* Pairs with the release in tt_ring_append(): EPOLLHUP never comes before END is there. */
	if (smp_load_acquire(&ring->ended))
		events |= EPOLLHUP;
	if (READ_ONCE(ring->head) != READ_ONCE(ring->control->tail))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

static size_t ring_offset(const struct tt_ring *ring)
{
	return ring->head & (ring->size - 1);
}

size_t tt_ring_room(const struct tt_ring *ring)
{
	/* Pairs with the reader's release of tail: it has finished with what we overwrite. */
	u64 used = ring->head - smp_load_acquire(&ring->control->tail);
	size_t to_end = ring->size - ring_offset(ring);
	size_t free = used < ring->size ? ring->size - used : 0;

	return free > to_end ? max(to_end, free - to_end) : free;
}

static void ring_advance(struct tt_ring *ring, size_t size)
{
	u64 head = ring->head + size;

	/* Pairs with the reader's acquire of head: the record is whole before it is seen. */
	smp_store_release(&ring->control->head, head);
	WRITE_ONCE(ring->head, head);
}

static void ring_pad(struct tt_ring *ring, size_t size)
{
	struct tracetool_record *pad = ring->data + ring_offset(ring);

	*pad = (struct tracetool_record){ .size = size, .type = TRACETOOL_RECORD_PAD };
	ring_advance(ring, size);
}

bool tt_ring_append(struct tt_ring *ring, u16 type, void *record, size_t size, const void *payload,
		    size_t payload_size)
{
	size_t to_end = ring->size - ring_offset(ring);
	struct tracetool_record *header = record;

	header->type = type;
	header->size = size + payload_size;
	if (header->size > tt_ring_room(ring))
		return false;
	if (header->size > to_end)
		ring_pad(ring, to_end);

	memcpy(ring->data + ring_offset(ring), record, size);
	memcpy(ring->data + ring_offset(ring) + size, payload, payload_size);
	ring_advance(ring, header->size);
	if (type == TRACETOOL_RECORD_END) {
		/* Pairs with the acquire in tt_ring_poll(). */
		smp_store_release(&ring->ended, true);
	}
	return true;
}

void tt_ring_wake(struct tt_ring *ring)
{
	wake_up_interruptible(&ring->readers);
}

bool tt_ring_write(struct tt_ring *ring, u16 type, void *record, size_t size, const void *payload,
		   size_t payload_size)
{
	if (!tt_ring_append(ring, type, record, size, payload, payload_size))
		return false;
	tt_ring_wake(ring);
	return true;
}
