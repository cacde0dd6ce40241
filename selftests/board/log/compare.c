// SPDX-License-Identifier: MIT
/* Decoded ranges must be, for each trace ID, exactly the instructions that the log holds. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "listing.h"

struct stream {
	struct reader log; /* log.start is the next instruction expected */
	uint64_t matched;
};

static bool stream_has_more(struct stream *stream, int trace_id)
{
	return stream->log.start != stream->log.stop || reader_next_run(&stream->log, trace_id);
}

static void stream_match(struct stream *stream, struct range range)
{
	struct reader *log = &stream->log;

	while (range.start != range.end) {
		uint64_t size = range.end - range.start;

		if (!stream_has_more(stream, (int)range.trace_id))
			errx(EXIT_FAILURE,
			     "line %" PRIu64 ": trace ID %" PRIx64 " decodes to %" PRIx64
			     " after all %" PRIu64 " instructions that ran",
			     range.line, range.trace_id, range.start, stream->matched);
		if (range.start != log->start)
			errx(EXIT_FAILURE,
			     "line %" PRIu64 ": trace ID %" PRIx64 " decodes to %" PRIx64
			     " where %" PRIx64 " ran (CPU %u, context %u), after %" PRIu64
			     " equal instructions",
			     range.line, range.trace_id, range.start, log->start, log->record.cpu,
			     log->record.context_id, stream->matched);
		if (size > log->stop - log->start)
			size = log->stop - log->start;
		range.start += size;
		log->start += size;
		stream->matched += size / LOG_INSN_SIZE;
	}
}

static uint64_t stream_finish(struct stream *stream, int trace_id)
{
	if (stream_has_more(stream, trace_id))
		errx(EXIT_FAILURE,
		     "trace ID %x ends after %" PRIu64 " instructions, but %" PRIx64
		     " ran next (CPU %u, context %u)",
		     trace_id, stream->matched, stream->log.start, stream->log.record.cpu,
		     stream->log.record.context_id);
	return stream->matched;
}

int compare_run(struct reader log)
{
	struct stream streams[TRACE_IDS];
	uint64_t total = 0;
	struct range range = {};

	for (int id = 0; id < TRACE_IDS; id++)
		streams[id] = (struct stream){ .log = log };
	while (listing_next(&range))
		stream_match(&streams[range.trace_id], range);
	for (int id = 0; id < TRACE_IDS; id++)
		total += stream_finish(&streams[id], id);
	if (!total)
		errx(EXIT_FAILURE, "nothing was traced");
	printf("%" PRIu64 " instructions match\n", total);
	return EXIT_SUCCESS;
}
