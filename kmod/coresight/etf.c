// SPDX-License-Identifier: GPL-2.0
/*
 * A TMC with on-chip memory: an ETF or an ETB. As a link it absorbs bursts, and passes on the
 * sink's flushes. As the sink it is a circular buffer, which is read out at each swap.
 */
#include "tmc.h"

/* It would be the reserved trace ID 0x7f, so no frame holds it. */
#define RRD_EMPTY 0xffffffff

struct etf {
	struct tt_sink sink;
	struct cs_device *device;
};

static struct cs_device *etf_device(struct tt_sink *sink)
{
	return container_of(sink, struct etf, sink)->device;
}

static void etf_start(struct tt_sink *sink, const struct tt_sink_buffer *buffer)
{
	tmc_start(etf_device(sink), MODE_CIRCULAR_BUFFER);
}

/* Reading begins at the oldest word, and clears the Full flag. */
static int etf_read_out(struct tt_sink *sink, u32 *words, struct tt_sink_fill *fill)
{
	struct cs_device *etf = etf_device(sink);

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
	struct cs_device *etf = etf_device(sink);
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

static int etf_enable(struct cs_device *etf)
{
	int ret = tmc_disable(etf);

	if (ret || etf->role == CS_ROLE_SINK)
		return ret;
	cs_write(etf, TMC_BUFWM, 0);
	tmc_start(etf, MODE_HARDWARE_FIFO);
	return 0;
}

static void etf_disable(struct cs_device *etf)
{
	/* The sink's last flush emptied it, so a time-out here loses nothing. */
	tmc_flush_and_stop(etf);
	tmc_disable(etf);
}

static int etf_probe(struct cs_device *device)
{
	struct etf *etf = devm_kzalloc(device->dev, sizeof(*etf), GFP_KERNEL);

	if (!etf)
		return -ENOMEM;
	etf->device = device;
	etf->sink.ops = &etf_ops;
	etf->sink.dev = device->dev;
	etf->sink.capacity = cs_read(device, TMC_RSZ) * sizeof(u32);
	device->sink = &etf->sink;
	return etf->sink.capacity ? 0 : -ENODEV;
}

const struct cs_kind cs_etf_kind = {
	.mapped = true,
	.probe = etf_probe,
	.enable = etf_enable,
	.disable = etf_disable,
};
