// SPDX-License-Identifier: GPL-2.0
/*
 * A TMC with on-chip memory: an ETF or an ETB. As a link it absorbs bursts, and passes on the
 * sink's flushes. As the sink it is a circular buffer, which is read out at each swap.
 */
#include "tmc.h"

/* Marks the end of the data. No frame contains it, because trace ID 0x7f is reserved. */
#define RRD_EMPTY 0xffffffff

static void etf_start(struct tt_sink *sink, const struct tt_sink_buffer *buffer)
{
	tmc_start(cs_device_of(sink), MODE_CIRCULAR_BUFFER);
}

/* Reading begins at the oldest word, and clears the Full flag. */
static int etf_read_out(struct tt_sink *sink, u32 *words, struct tt_sink_fill *fill)
{
	struct cs_device *etf = cs_device_of(sink);

	fill->loss = cs_read(etf, TMC_STS) & STS_FULL ? TRACETOOL_GAP_WRAP : 0;
	for (; fill->size < sink->capacity; fill->size += sizeof(*words)) {
		*words = __raw_readl(etf->base + TMC_RRD);
		if (*words++ == RRD_EMPTY)
			break;
	}
	return fill->size % TT_FRAME_SIZE ? -EIO : 0;
}

static int etf_stop(struct tt_sink *sink, const struct tt_sink_buffer *buffer,
		    struct tt_sink_fill *fill)
{
	struct cs_device *etf = cs_device_of(sink);
	int flushed = tmc_flush_and_stop(etf);
	/* Even a segment that is not wanted must be read, or the next would begin with it. */
	int ret = flushed ?: etf_read_out(sink, buffer->data, fill);

	ret = cs_check_flush(etf, flushed) ?: ret;
	return tmc_disable(etf) ?: ret;
}

static const struct tt_sink_ops etf_ops = {
	.start = etf_start,
	.stop = etf_stop,
};

int cs_etf_enable(struct cs_device *etf)
{
	int ret = tmc_disable(etf);

	if (ret || etf->role == CS_ROLE_SINK)
		return ret;
	cs_write(etf, TMC_BUFWM, 0);
	tmc_start(etf, MODE_HARDWARE_FIFO);
	return 0;
}

void cs_etf_disable(struct cs_device *etf)
{
	/* The sink's last flush emptied it, so a time-out here loses nothing. */
	tmc_flush_and_stop(etf);
	tmc_disable(etf);
}

static int etf_identify(struct cs_device *etf)
{
	etf->sink.ops = &etf_ops;
	etf->sink.capacity = cs_read(etf, TMC_RSZ) * sizeof(u32);
	return etf->sink.capacity ? 0 : -ENODEV;
}

const struct cs_kind cs_etf_kind = {
	.name = "etf",
	.mapped = true,
	.identify = etf_identify,
	.enable = cs_etf_enable,
	.disable = cs_etf_disable,
};

/* A TMC that is configured as an ETB has no output, so it cannot be a link. */
const struct cs_kind cs_tmc_etb_kind = {
	.name = "etb",
	.mapped = true,
	.identify = etf_identify,
	.enable = cs_etf_enable,
};
