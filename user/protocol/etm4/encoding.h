/* SPDX-License-Identifier: MIT */
/* The encodings of ETMv4 and ETE instruction trace. */
#ifndef PROTOCOL_ETM4_ENCODING_H
#define PROTOCOL_ETM4_ENCODING_H

#include "base/types.h"

/* For a packet whose header has variable low bits, this is the lowest header value. */
enum header {
	HEADER_EXTENSION = 0x00,
	HEADER_TRACE_INFO = 0x01,
	HEADER_TIMESTAMP = 0x02,
	HEADER_TRACE_ON = 0x04,
	HEADER_FUNCTION_RETURN = 0x05,
	HEADER_EXCEPTION = 0x06,
	HEADER_EXCEPTION_RETURN = 0x07,
	HEADER_INSTRUMENTATION = 0x09,
	HEADER_TRANSACTION_START = 0x0a,
	HEADER_TRANSACTION_COMMIT = 0x0b,
	HEADER_CYCLE_COUNT_F2 = 0x0c,
	HEADER_CYCLE_COUNT_F1 = 0x0e,
	HEADER_CYCLE_COUNT_F3 = 0x10,
	HEADER_DATA_SYNC = 0x20,
	HEADER_COMMIT = 0x2d,
	HEADER_CANCEL_F1 = 0x2e,
	HEADER_MISPREDICT = 0x30,
	HEADER_CANCEL_F2 = 0x34,
	HEADER_CANCEL_F3 = 0x38,
	HEADER_CONDITIONAL = 0x40,
	HEADER_CONDITIONAL_RESULT_F3 = 0x50,
	HEADER_CONDITIONAL_RESULT_F1_PAIR = 0x68,
	HEADER_CONDITIONAL_F1 = 0x6c,
	HEADER_CONDITIONAL_F3 = 0x6d,
	HEADER_CONDITIONAL_RESULT_F1 = 0x6e,
	HEADER_IGNORE = 0x70,
	HEADER_EVENT = 0x71,
	HEADER_CONTEXT_SAME = 0x80,
	HEADER_CONTEXT = 0x81,
	HEADER_ADDRESS_CONTEXT_32 = 0x82,
	HEADER_ADDRESS_CONTEXT_64 = 0x85,
	HEADER_TIMESTAMP_MARKER = 0x88,
	HEADER_ADDRESS = 0x90,
	HEADER_Q = 0xa0,
	HEADER_SOURCE_MATCH = 0xb0,
	HEADER_SOURCE_SHORT = 0xb4,
	HEADER_SOURCE_32 = 0xb6,
	HEADER_SOURCE_64 = 0xb8,
	HEADER_ATOMS = 0xc0,
};

enum extension {
	EXTENSION_ASYNC = 0x00,
	EXTENSION_DISCARD = 0x03,
	EXTENSION_OVERFLOW = 0x05
};

#define ASYNC_SIZE 12
#define ASYNC_BYTES "\0\0\0\0\0\0\0\0\0\0\0\x80"

/* The low four bits of an Address or Q header. Each IS1 form is its IS0 form plus one. */
enum address_form {
	ADDRESS_MATCH = 0x0,
	ADDRESS_SHORT = 0x5,
	ADDRESS_32 = 0xa,
	ADDRESS_64 = 0xd,
	Q_COUNT_ONLY = 0xc,
	Q_EMPTY = 0xf,
};

#define ADDRESS_HISTORY 3
#define CONTINUES BIT(7)

/* As in an interworking branch, bit 0 of an address is set for IS1, which is T32. */
#define THUMB ((u64)1)

/* The exception types of the A and R profiles. */
enum exception_type {
	EXCEPTION_RESET = 0x00,
	EXCEPTION_DEBUG_HALT = 0x01,
	EXCEPTION_CALL = 0x02,
	EXCEPTION_SYSTEM_ERROR = 0x04,
	EXCEPTION_INSTRUCTION_DEBUG = 0x06,
	EXCEPTION_DATA_DEBUG = 0x07,
	EXCEPTION_INSTRUCTION_FAULT = 0x0b,
	EXCEPTION_IRQ = 0x0e,
	EXCEPTION_FIQ = 0x0f,
	EXCEPTION_TRANSACTION_FAILURE = 0x18,
};

/* The exception types of the M profile. Those between NMI and SVC are faults. */
enum m_exception_type {
	M_EXCEPTION_RESET = 0x01,
	M_EXCEPTION_NMI = 0x02,
	M_EXCEPTION_SVC = 0x0b,
};

/* The oldest atom is in bit 0, and E is 1. */
struct atoms {
	u32 taken;
	u32 count;
};

/* Indexed by the header minus HEADER_ATOMS. */
extern const struct atoms atom_packets[64];

#endif
