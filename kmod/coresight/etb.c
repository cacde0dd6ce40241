// SPDX-License-Identifier: GPL-2.0
/* The Embedded Trace Buffer that preceded the TMC. Its pointers count words. */
#include "formatter.h"

#define ETB_RDP 0x004
#define ETB_STS 0x00c
#define ETB_RRD 0x010
#define ETB_RRP 0x014
#define ETB_RWP 0x018
#define ETB_TRG 0x01c
#define ETB_CTL 0x020

#define STS_FULL BIT(0)
#define CTL_TRACECAPTEN BIT(0)

/* Only the part that was written is read out, so the memory need not be cleared first. */
static void etb_start(struct tt_sink *sink, const struct tt_sink_buffer *buffer)
{
	struct cs_device *etb = cs_device_of(sink);

	cs_write(etb, ETB_RWP, 0);
	cs_write(etb, ETB_RRP, 0);
	cs_write(etb, ETB_TRG, 0);
	cs_write(etb, CS_FFCR, FFCR_ENFT);
	cs_write(etb, ETB_CTL, CTL_TRACECAPTEN);
	/* The write may be posted, and has to arrive before another CPU starts its source. */
	readl(etb->base + ETB_CTL);
}

static int etb_halt(struct cs_device *etb)
{
	cs_write(etb, ETB_CTL, 0);
	return formatter_wait_stopped(etb);
}

static int etb_read_out(struct tt_sink *sink, u32 *words, struct tt_sink_fill *fill)
{
	struct cs_device *etb = cs_device_of(sink);
	u32 rwp = cs_read(etb, ETB_RWP);
	size_t position = rwp * sizeof(*words);

	if (position >= sink->capacity || position % TT_FRAME_SIZE)
		return -EIO;
	fill->loss = cs_read(etb, ETB_STS) & STS_FULL ? TRACETOOL_GAP_WRAP : 0;
	fill->size = fill->loss ? sink->capacity : position;
	cs_write(etb, ETB_RRP, fill->loss ? rwp : 0);
	readsl(etb->base + ETB_RRD, words, fill->size / sizeof(*words));
	return 0;
}

static int etb_stop(struct tt_sink *sink, const struct tt_sink_buffer *buffer,
		    struct tt_sink_fill *fill)
{
	struct cs_device *etb = cs_device_of(sink);
	int ret = cs_check_flush(etb, formatter_flush(etb, FFCR_ENFT));

	return etb_halt(etb) ?: ret ?: etb_read_out(sink, buffer->data, fill);
}

static const struct tt_sink_ops etb_ops = {
	.start = etb_start,
	.stop = etb_stop,
};

static int etb_identify(struct cs_device *etb)
{
	u32 depth = cs_read(etb, ETB_RDP);

	etb->sink.ops = &etb_ops;
	etb->sink.capacity = depth * sizeof(u32);
	return depth && depth <= S32_MAX ? 0 : -ENODEV;
}

const struct cs_kind cs_etb_kind = {
	.name = "etb",
	.mapped = true,
	.identify = etb_identify,
	.enable = etb_halt,
};
