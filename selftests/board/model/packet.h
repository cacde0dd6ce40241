/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of ETMv4 and ETE packets, and the state that compresses them. */
#ifndef CORESIGHT_PACKET_H
#define CORESIGHT_PACKET_H

#define PACKET_ADDRESSES 3
#define PACKET_FIFO_SIZE 256
#define CYCLES_UNKNOWN UINT32_MAX

enum exception_type {
	EXCEPTION_CALL = 0x2,
	EXCEPTION_TRAP = 0x3,
	EXCEPTION_SYSTEM_ERROR = 0x4,
	EXCEPTION_INSTRUCTION_DEBUG = 0x6,
	EXCEPTION_DATA_DEBUG = 0x7,
	EXCEPTION_ALIGNMENT = 0xa,
	EXCEPTION_INSTRUCTION_FAULT = 0xb,
	EXCEPTION_DATA_FAULT = 0xc,
	EXCEPTION_IRQ = 0xe,
	EXCEPTION_FIQ = 0xf,
};

struct context {
	uint32_t el;
	uint32_t context_id;
	uint32_t vmid;
};

struct packet_format {
	unsigned int context_id_size; /* in bytes; 0 when not traced */
	unsigned int vmid_size;
	unsigned int cycle_threshold; /* 0 when cycles are not counted */
};

struct packet_stream {
	struct packet_format format;
	uint64_t addresses[PACKET_ADDRESSES];
	uint64_t timestamp;
	uint32_t atoms; /* held back to fill a packet; the oldest is bit 0, and E is 1 */
	unsigned int nr_atoms;
	unsigned int size;
	uint8_t fifo[PACKET_FIFO_SIZE];
};

void packet_atom(struct packet_stream *stream, bool executed);
void packet_flush_atoms(struct packet_stream *stream);
void packet_sync(struct packet_stream *stream);
void packet_overflow(struct packet_stream *stream);
void packet_trace_on(struct packet_stream *stream);
void packet_address(struct packet_stream *stream, uint64_t address);
void packet_context(struct packet_stream *stream, const struct context *context);
void packet_address_with_context(struct packet_stream *stream, uint64_t address,
				 const struct context *context);
void packet_exception(struct packet_stream *stream, enum exception_type type, uint64_t address,
		      bool is_target);
void packet_exception_return(struct packet_stream *stream);
void packet_timestamp(struct packet_stream *stream, uint64_t timestamp, uint32_t cycles);
void packet_cycle_count(struct packet_stream *stream, uint32_t cycles);

#endif
