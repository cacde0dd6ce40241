/* SPDX-License-Identifier: MIT */
/* What the commands that read a trace have in common. */
#ifndef CLI_READER_H
#define CLI_READER_H

#include "analysis/results.h"
#include "cli/options.h"
#include "image/debug_file.h"

enum {
	OPTION_BUFFER = 256,
	OPTION_SYMFS,
	OPTION_VMLINUX,
	OPTION_DEBUG,
	OPTION_SOURCE,
	OPTION_EVENT,
	OPTION_THREADS,
	OPTION_STRICT,
	OPTION_PROTOCOL,
	OPTION_CORE,
	OPTION_REG,
	OPTION_IMAGE,
	OPTION_UNFORMATTED,
	OPTION_FRAMING,
	OPTION_TIME,
	OPTION_PID,
	OPTION_TID,
	OPTION_WITHIN,
	OPTION_TICK_RATE,
	OPTION_OWN, /* a command numbers its own from here */
};

/* clang-format off */
/* Ends a command's table of options. */
#define READER_OPTIONS							\
	{ "buffer", required_argument, NULL, OPTION_BUFFER },		\
	{ "symfs", required_argument, NULL, OPTION_SYMFS },		\
	{ "vmlinux", required_argument, NULL, OPTION_VMLINUX },		\
	{ "debug", required_argument, NULL, OPTION_DEBUG },		\
	{ "source", required_argument, NULL, OPTION_SOURCE },		\
	{ "event", required_argument, NULL, OPTION_EVENT },		\
	{ "threads", required_argument, NULL, OPTION_THREADS },		\
	{ "strict", no_argument, NULL, OPTION_STRICT },			\
	{ "protocol", required_argument, NULL, OPTION_PROTOCOL },	\
	{ "core", required_argument, NULL, OPTION_CORE },		\
	{ "reg", required_argument, NULL, OPTION_REG },			\
	{ "image", required_argument, NULL, OPTION_IMAGE },		\
	{ "unformatted", no_argument, NULL, OPTION_UNFORMATTED },	\
	{ "framing", required_argument, NULL, OPTION_FRAMING },		\
	{ "tick-rate", required_argument, NULL, OPTION_TICK_RATE },	\
	{ "time", required_argument, NULL, OPTION_TIME },		\
	{ "cpu", required_argument, NULL, 'C' },			\
	{ "pid", required_argument, NULL, OPTION_PID },			\
	{ "tid", required_argument, NULL, OPTION_TID },			\
	{ "within", required_argument, NULL, OPTION_WITHIN },		\
	{ 0 }
/* clang-format on */

/* All zeros to begin with. */
struct reader {
	struct input_options input_options;
	struct decode_options decode_options;
	struct debug_search search;
	struct selection selection;
	const char *event; /* the sampled event to show, or NULL */
	bool strict;
	bool untimed;		   /* durations are in instructions, even with timestamps */
	bool earlier_gaps;	   /* in an input before this one */
	bool again;		   /* this input has been read before, and has given its notices */
	bool losses_shown;	   /* the command's own output has listed them */
	bool prints_while_reading; /* to a terminal, where a progress bar would garble it */
	char *copy;		   /* the path of a temporary copy of a pipe; or NULL */
	struct input *input;
	struct results results;
};

/* option_next(), which takes the READER_OPTIONS itself and returns only the others. */
int reader_option(struct reader *reader, int argc, char **argv, const char *letters,
		  const struct option *options);

/*
 * Opens @path, or the default capture for NULL, and prepares reader->results for reading. If the
 * selection is of one call, this may read the input once to find that.
 */
int reader_open(struct reader *reader, const char *path, struct error *err);
/* Returns a path that gives the same input any number of times, or NULL. A pipe is copied. */
const char *reader_keep(struct reader *reader, const char *path, struct error *err);
/* Drops the input and what was read of it, and keeps the options. */
void reader_close(struct reader *reader);
/* The same, after warning of its gaps under its name, as one of several. */
void reader_leave(struct reader *reader);

/*
 * Warns of the gaps, prints @err if @ret is not zero, frees everything, and gives the exit
 * status. It is a failure if nothing was @decoded.
 */
int reader_finish(struct reader *reader, int ret, bool decoded, const struct error *err);

#endif
