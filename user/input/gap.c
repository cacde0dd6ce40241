// SPDX-License-Identifier: MIT
#include "input/gap.h"

static const struct gap_text texts[GAP_REASON_COUNT] = {
	[GAP_WRAP] = { "wrap", "the sink wrapped and overwrote older trace",
		       "record with a larger buffer, or trace less" },
	[GAP_RING_FULL] = { "ring-full", "the recorder fell behind and trace was dropped",
			    "record with a larger --buffer-size, or to a faster disk" },
	[GAP_OVERFLOW] = { "overflow", "the trace unit's FIFO overflowed",
			   "trace less, or turn off cycle counts and timestamps" },
	[GAP_POWER_DOWN] = { "power-down", "a trace unit lost power",
			     "keep the CPUs online and out of deep idle states while recording" },
	[GAP_SINK_FULL] = { "sink-full",
			    "the sink filled, and stood still until its interrupt was served",
			    "record with a larger AUX buffer" },
	[GAP_SINK_ERROR] = { "sink-error", "the trace hardware reported an error or did not answer",
			     "look in the board's kernel log" },
	[GAP_PAUSED] = { "paused", "code ran while tracing was paused",
			 "record again on a quieter system" },
	[GAP_SIDEBAND_LOST] = { "sideband-lost", "records of mappings and threads were lost",
				"record again on a quieter system" },
	[GAP_NO_DATA] = { "no-data", "the file announces trace that it does not hold",
			  "record again, with a larger AUX buffer" },
	[GAP_TRUNCATED] = { "truncated", "the file is cut short",
			    "copy it again, or check for a full disk or a killed recorder" },
	[GAP_DAMAGED] = { "damaged", "a record of the file is damaged", "copy the file again" },
	[GAP_UNKNOWN_SOURCE] = { "unknown-source", "trace belongs to no source that is described",
				 "check the trace IDs and the framing; a wrapped buffer begins with a few such bytes" },
	[GAP_UNSYNCED] = { "before-first-sync",
			   "trace comes before the first synchronisation point",
			   "a wrapped buffer always begins so; a shorter sync period loses less" },
	[GAP_CORRUPT_PACKET] = { "corrupt-packet", "a packet is invalid or cut short",
				 "check the protocol, the registers and the framing" },
	[GAP_NO_IMAGE] = { "no-image", "the code that ran is not available",
			   "supply it with --symfs, --vmlinux or --image; generated code has no file" },
	[GAP_BUILD_ID_MISMATCH] = { "build-id-mismatch", "the file found is not the one that ran",
				    "point --symfs or --vmlinux at the build that was recorded" },
	[GAP_CONTRADICTION] = { "code-mismatch", "the code contradicts the trace",
				"supply the code as it ran: the same build, and for a kernel its patched text (perf record --kcore)" },
	[GAP_UNKNOWN_PATH] = { "unknown-path",
			       "the trace counts instructions without giving their path",
			       "record with Q elements off" },
	[GAP_DISCARDED] = { "unresolved",
			    "the trace stops before saying whether instructions completed",
			    "this is usual where a speculating trace unit is stopped" },
};

const struct gap_text *gap_text(enum gap_reason reason)
{
	return &texts[reason];
}
