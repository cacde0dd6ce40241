/* SPDX-License-Identifier: MIT */
/*
 * Parses the records of Arm's Statistical Profiling Extension. A record is a run of packets about
 * one operation, which ends with a timestamp or an end packet.
 */
#ifndef PROTOCOL_SPE_PARSER_H
#define PROTOCOL_SPE_PARSER_H

#include "protocol/operation.h"

/* The most that the architecture allows. A longer record is invalid. */
#define SPE_RECORD_MAX (2 * KIB)

struct spe_parser {
	const u8 *at, *end;
	u64 end_offset; /* of @end in the stream */
	bool searching; /* @at may be inside a record */
	u64 skipped;	/* bytes that were in no valid record; for the caller to report and clear */
};

/*
 * Returns false if the bytes hold no more whole records. Fewer than SPE_RECORD_MAX are then left,
 * for the caller to extend or to drop. The operation's data source is left unknown.
 */
bool spe_next(struct spe_parser *parser, struct operation *operation);
/* Skips the bytes that are left, because those that follow do not continue them. */
void spe_drop_rest(struct spe_parser *parser);

#endif
