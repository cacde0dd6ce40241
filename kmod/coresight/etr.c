// SPDX-License-Identifier: GPL-2.0
/* The Embedded Trace Router: the sink that writes to system memory. */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/property.h>

#include "tmc.h"

#define AXICTL_PROT GENMASK(1, 0)
#define AXICTL_CACHE GENMASK(5, 2)
#define AXICTL_SCATTERGATHER BIT(7)
#define AXICTL_WRBURSTLEN GENMASK(11, 8)
#define AXICTL_ARCACHE GENMASK(19, 16) /* SoC-600 */
#define PROT_NON_SECURE 2
#define AXCACHE_WRITE_BACK 0xf

#define DEVID_AW_VALID BIT(16)
#define DEVID_AW GENMASK(23, 17)
#define AW_SOC400 40

#define AUTHSTATUS_NSID GENMASK(1, 0)
#define NSID_ENABLED 3

#define PART_SOC600_ETR 0x9e8

static bool etr_is_soc600(const struct cs_device *device)
{
	return device->part == PART_SOC600_ETR;
}

static void etr_write_address(struct cs_device *device, u32 low, u32 high, u64 address)
{
	cs_write(device, low, lower_32_bits(address));
	cs_write(device, high, upper_32_bits(address));
}

static void etr_start(struct tt_sink *sink, const struct tt_sink_buffer *buffer)
{
	struct cs_device *device = cs_device_of(sink);

	cs_write(device, TMC_RSZ, buffer->size / sizeof(u32));
	etr_write_address(device, TMC_DBALO, TMC_DBAHI, buffer->address);
	/* SoC-400 resets these as it starts. SoC-600 goes on from where they are. */
	if (etr_is_soc600(device)) {
		etr_write_address(device, TMC_RRP, TMC_RRPHI, buffer->address);
		etr_write_address(device, TMC_RWP, TMC_RWPHI, buffer->address);
		cs_write(device, TMC_STS, cs_read(device, TMC_STS) & ~STS_FULL);
	}
	tmc_start(device, MODE_CIRCULAR_BUFFER);
}

static int etr_read_fill(struct cs_device *device, const struct tt_sink_buffer *buffer,
			 struct tt_sink_fill *fill)
{
	u64 rwp = cs_read(device, TMC_RWP) | (u64)cs_read(device, TMC_RWPHI) << 32;
	/* Not relaxed: the trace is read only after this. */
	u32 status = readl(device->base + TMC_STS);
	u64 position = rwp - buffer->address;

	if ((status & STS_MEMERR) || position >= buffer->size || position % TT_FRAME_SIZE)
		return -EIO;
	if (status & STS_FULL)
		*fill = (struct tt_sink_fill){ .size = buffer->size,
					       .oldest = position,
					       .loss = TRACETOOL_GAP_WRAP };
	else
		fill->size = position;
	return 0;
}

static int etr_stop(struct tt_sink *sink, const struct tt_sink_buffer *buffer,
		    struct tt_sink_fill *fill)
{
	struct cs_device *device = cs_device_of(sink);
	int ret = cs_check_flush(device, tmc_flush_and_stop(device));

	ret = ret ?: etr_read_fill(device, buffer, fill);
	return tmc_disable(device) ?: ret;
}

static const struct tt_sink_ops etr_ops = {
	.start = etr_start,
	.stop = etr_stop,
};

static u32 etr_burst_length(struct cs_device *device)
{
	u32 length;

	if (device_property_read_u32(device->dev, "arm,max-burst-size", &length))
		return FIELD_MAX(AXICTL_WRBURSTLEN);
	return min_t(u32, length, FIELD_MAX(AXICTL_WRBURSTLEN));
}

static int etr_enable(struct cs_device *device)
{
	int ret = tmc_disable(device);
	u32 axictl;

	if (ret)
		return ret;
	axictl = cs_read(device, TMC_AXICTL);
	axictl &= ~(AXICTL_PROT | AXICTL_CACHE | AXICTL_SCATTERGATHER | AXICTL_WRBURSTLEN);
	axictl |= FIELD_PREP(AXICTL_PROT, PROT_NON_SECURE) |
		  FIELD_PREP(AXICTL_CACHE, AXCACHE_WRITE_BACK) |
		  FIELD_PREP(AXICTL_WRBURSTLEN, etr_burst_length(device));
	if (etr_is_soc600(device))
		axictl |= FIELD_PREP(AXICTL_ARCACHE, AXCACHE_WRITE_BACK);
	cs_write(device, TMC_AXICTL, axictl);
	return 0;
}

static unsigned int etr_address_width(struct cs_device *device)
{
	u32 devid = cs_read(device, CS_DEVID);

	return devid & DEVID_AW_VALID ? clamp_t(u32, FIELD_GET(DEVID_AW, devid), 32, 52) :
					AW_SOC400;
}

static int etr_identify(struct cs_device *device)
{
	struct device *dev = device->dev;

	/* Secure firmware can keep the ETR's bus master for itself. */
	if (FIELD_GET(AUTHSTATUS_NSID, cs_read(device, CS_AUTHSTATUS)) != NSID_ENABLED)
		return -ENODEV;
	device->sink.ops = &etr_ops;
	device->sink.dma = true;
	/* The ETR has no limit on the length of a DMA segment. */
	dma_set_max_seg_size(dev, UINT_MAX);
	return dma_set_mask_and_coherent(dev, DMA_BIT_MASK(etr_address_width(device)));
}

const struct cs_kind cs_etr_kind = {
	.name = "etr",
	.mapped = true,
	.identify = etr_identify,
	.enable = etr_enable,
};
