/* SPDX-License-Identifier: GPL-2.0 */
/* Packs the bytes of several sources into CoreSight's 16-byte frames. */
#ifndef CORESIGHT_FORMATTER_H
#define CORESIGHT_FORMATTER_H

#define FRAME_SIZE 16

struct formatter {
	void (*output)(struct formatter *formatter, const uint8_t *frame);
	uint8_t frame[FRAME_SIZE];
	unsigned int used;
	unsigned int frames;
	int id;
};

void formatter_reset(struct formatter *formatter);
void formatter_write(struct formatter *formatter, uint8_t id, const uint8_t *data, size_t size);
void formatter_pad(struct formatter *formatter);

#endif
