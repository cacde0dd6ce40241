// SPDX-License-Identifier: GPL-2.0
#include <linux/kfifo.h>
#include <linux/kprobes.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "kernel.h"
#include "probes.h"

/* The probe cannot allocate. This holds all but the largest modules. */
#define FIFO_SIZE SZ_16M
#define PIECE_SIZE SZ_4K
/* No patch is longer than this, and no module or BPF program is as short. */
#define PATCH_SIZE_MAX 32

struct piece {
	struct tracetool_code record;
	u8 payload[PIECE_SIZE];
};

struct tt_kernel_code {
	struct kprobe probe;
	struct piece out; /* the drain's */

	raw_spinlock_t lock; /* protects the fields below, apart from the FIFO's output */
	struct kfifo fifo;
	struct piece in;
	struct tracetool_code lost; /* covers all that did not fit; its size is zero if none */
	u8 memory[];
};

static void code_lose(struct tt_kernel_code *code, const struct tracetool_code *record)
{
	struct tracetool_code *lost = &code->lost;
	u64 end = record->start + record->size;

	if (!lost->size) {
		*lost = *record;
		lost->kind = TRACETOOL_CODE_UNKNOWN;
		return;
	}
	end = max(end, lost->start + lost->size);
	lost->start = min(lost->start, record->start);
	lost->size = end - lost->start;
}

static void code_add(struct tt_kernel_code *code, const struct tracetool_code *record)
{
	size_t padded = ALIGN(record->size, TRACETOOL_RECORD_ALIGN);
	struct piece *piece = &code->in;

	piece->record = *record;
	piece->record.header.size = sizeof(*record) + padded;
	memset(piece->payload, 0, padded - record->size);
	/* A later change must not overtake the report of a loss. */
	if (code->lost.size || kfifo_avail(&code->fifo) < piece->record.header.size ||
	    copy_from_kernel_nofault(piece->payload + padded - record->size, (void *)record->start,
				     record->size))
		code_lose(code, record);
	else
		kfifo_in(&code->fifo, piece, piece->record.header.size);
}

/* caches_clean_inval_pou(start, end), which is also given user code, through the linear map. */
static int probe_flush(struct kprobe *probe, struct pt_regs *regs)
{
	struct tt_kernel_code *code = container_of(probe, struct tt_kernel_code, probe);
	u64 start = ALIGN_DOWN(regs_get_kernel_argument(regs, 0), sizeof(u32));
	u64 end = ALIGN(regs_get_kernel_argument(regs, 1), sizeof(u32));
	struct tracetool_code record = { .header.flags = TRACETOOL_CODE_KERNEL,
					 .kind = TRACETOOL_CODE_BYTES };
	unsigned long flags;

	if (start < MODULES_VADDR || end <= start)
		return 0;
	if (end - start > PATCH_SIZE_MAX)
		record.header.flags |= TRACETOOL_CODE_LOADED;
	raw_spin_lock_irqsave(&code->lock, flags);
	record.time = tt_now();
	for (record.start = start; record.start < end; record.start += record.size) {
		record.size = min_t(u64, end - record.start, PIECE_SIZE);
		code_add(code, &record);
	}
	raw_spin_unlock_irqrestore(&code->lock, flags);
	return 0;
}

/* Taking the lock also waits for a change that has its time but is not in the FIFO yet. */
static bool code_drain_loss(struct tt_kernel_code *code, struct tt_ring *ring)
{
	bool done;

	raw_spin_lock_irq(&code->lock);
	done = kfifo_is_empty(&code->fifo) &&
	       (!code->lost.size || tt_ring_append(ring, TRACETOOL_RECORD_CODE, &code->lost,
						   sizeof(code->lost), "", 0));
	if (done)
		code->lost.size = 0;
	raw_spin_unlock_irq(&code->lock);
	return done;
}

bool tt_kernel_code_has_changed(struct tt_kernel_code *code)
{
	return code && !kfifo_is_empty(&code->fifo);
}

bool tt_kernel_code_drain(struct tt_kernel_code *code, struct tt_ring *ring)
{
	while (code && !code_drain_loss(code, ring)) {
		struct tracetool_code *record = &code->out.record;
		size_t size;

		if (!kfifo_out_peek(&code->fifo, record, sizeof(*record)) ||
		    record->header.size > tt_ring_room(ring))
			return false;
		size = kfifo_out(&code->fifo, &code->out, record->header.size);
		tt_ring_write(ring, TRACETOOL_RECORD_CODE, record, sizeof(*record),
			      code->out.payload, size - sizeof(*record));
	}
	return true;
}

struct tt_kernel_code *tt_kernel_code_start(struct tt_error *err)
{
	struct tt_kernel_code *code =
		kvzalloc(struct_size(code, memory, FIFO_SIZE), GFP_KERNEL | __GFP_NOWARN);
	int ret;

	if (!code)
		return ERR_PTR(-ENOMEM);
	raw_spin_lock_init(&code->lock);
	code->probe.symbol_name = "caches_clean_inval_pou";
	code->probe.pre_handler = probe_flush;
	ret = kfifo_init(&code->fifo, code->memory, FIFO_SIZE) ?:
								 tt_kprobe_attach(&code->probe, err);
	if (!ret)
		return code;
	kvfree(code);
	return ERR_PTR(ret);
}

void tt_kernel_code_stop(struct tt_kernel_code *code)
{
	if (code)
		unregister_kprobe(&code->probe);
}

void tt_kernel_code_destroy(struct tt_kernel_code *code)
{
	kvfree(code);
}
