// SPDX-License-Identifier: MIT
/* The formats that hold the trace itself. It is decoded too, to learn which code they need. */
#include "cli/export.h"
#include "output/export/trace_writer.h"

static int finish(struct reader *reader, const struct trace_writer *format,
		  const struct footprint *footprint, struct error *err)
{
	struct trace_summary summary = { .footprint = footprint,
					 .clock = &reader->input->clock,
					 .notice = cli_notice };

	if (format->finish(reader->decode_options.tap_context, &summary, err))
		return -1;
	if (!summary.clash.hidden)
		return 0;
	notify(cli_notice,
	       "warning: %s ran at the same addresses as %s, and this format can describe only one: other tools will decode the first wrongly",
	       summary.clash.hidden->name, summary.clash.shown->name);
	reader->earlier_gaps = true;
	return 0;
}

static int export_trace(struct export_request *request, const struct trace_writer *format,
			struct error *err)
{
	struct reader *reader = &request->reader;
	struct footprint footprint;
	void *writer;
	int ret;

	if (reader_open(reader, request->inputs[0], err))
		return -1;
	writer = format->open(request->output, err);
	if (!writer)
		return -1;
	reader->decode_options.tap = format->take;
	reader->decode_options.tap_context = writer;
	footprint_init(&footprint);
	footprint.one_space = format->one_space;
	ret = footprint_read(&footprint, &reader->losses, reader->input, &reader->decode_options,
			     err);
	request->decoded = footprint.instructions;
	if (!ret && request->decoded)
		ret = finish(reader, format, &footprint, err);
	footprint_free(&footprint);
	format->close(writer);
	return ret;
}

int export_perf(struct export_request *request, struct error *err)
{
	return export_trace(request, &perf_writer, err);
}

int export_snapshot(struct export_request *request, struct error *err)
{
	return export_trace(request, &snapshot_writer, err);
}
