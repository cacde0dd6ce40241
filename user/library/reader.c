// SPDX-License-Identifier: MIT
/* Opens, advances and closes libtracetool's trace readers. */
#include "library/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "analysis/location.h"
#include "base/text.h"

static const struct trace_view *const views[] = {
	[TRACETOOL_VIEW_BRANCHES] = &branch_view,
	[TRACETOOL_VIEW_BLOCKS] = &block_view,
};

static __thread struct error trace_error;
/* Notices carry no context pointer, but they only occur during a call, on the calling thread. */
static __thread const struct trace_settings *listener;

const char *tracetool_trace_error(void)
{
	return text_clean(trace_error.text);
}

/* The callback may use another reader, so restore the listener afterwards. */
static void pass_notice(const char *text)
{
	const struct trace_settings *settings = listener;
	char *line = text_clean(xstrdup(text));

	if (settings->notice)
		settings->notice(line, settings->context);
	listener = settings;
	free(line);
}

static int open_input(struct tracetool_trace_reader *reader, const char *path, struct error *err)
{
	struct trace_settings *settings = &reader->settings;

	if (strcmp(path, "-") != 0 && faccessat(AT_FDCWD, path, R_OK, AT_EACCESS))
		return fail_code(err, errno, "cannot open %s: %m", path);
	listener = settings;
	settings->input.notice = settings->search.notice = pass_notice;
	reader->input = input_open(path, &settings->input, err);
	if (!reader->input)
		return -EIO;
	machine_set_search(reader->input->machine, &settings->search);
	return 0;
}

int tracetool_trace_open(struct tracetool_trace_reader **result, const char *path,
			 enum tracetool_trace_view view,
			 const struct tracetool_trace_options *options)
{
	struct tracetool_trace_reader *reader;
	int ret;

	*result = NULL;
	if (view >= ARRAY_SIZE(views))
		return fail_code(&trace_error, EINVAL, "there is no view %u", view);
	if (!path)
		return fail_code(&trace_error, EINVAL, "a trace needs a path");
	reader = xnew(struct tracetool_trace_reader);
	ret = trace_settings_take(&reader->settings, options, &trace_error) ?:
		      open_input(reader, path, &trace_error);
	if (ret) {
		tracetool_trace_close(reader);
		return ret;
	}
	reader->spaces = TABLE(struct tracetool_trace_space, spaces);
	reader->view = views[view];
	reader->state = reader->view->open(reader);
	*result = reader;
	return 0;
}

void tracetool_trace_close(struct tracetool_trace_reader *reader)
{
	if (!reader)
		return;
	if (reader->view)
		reader->view->close(reader->state);
	if (reader->input)
		input_close(reader->input);
	table_clear(&reader->spaces);
	trace_settings_free(&reader->settings);
	free(reader);
}

static int advance(struct tracetool_trace_reader *reader, struct error *err)
{
	int ret;

	listener = &reader->settings;
	reader->item = (struct tracetool_trace_item){ 0 };
	ret = reader->view->next(reader, err);
	if (!ret && !reader->decoded)
		return fail_code(
			err, ENODATA,
			"nothing was decoded from %s: it traces no instructions, or they were lost in the reported gaps",
			reader->input->path);
	return ret < 0 ? -EIO : ret;
}

int tracetool_trace_next(struct tracetool_trace_reader *reader,
			 const struct tracetool_trace_item **item)
{
	if (!reader->ended)
		reader->result = advance(reader, &reader->failure);
	reader->ended = reader->result <= 0;
	if (reader->result < 0)
		trace_error = reader->failure;
	*item = reader->ended ? NULL : &reader->item;
	return reader->result;
}

int tracetool_trace_find_symbol(struct tracetool_trace_reader *reader,
				const struct tracetool_trace_space *space, uint64_t address,
				struct tracetool_trace_symbol *symbol)
{
	struct code code = { .spaces = { space->spaces[0], space->spaces[1] } };
	struct location location;

	listener = &reader->settings;
	location = code_locate(&code, address, NULL);
	*symbol = (struct tracetool_trace_symbol){ 0 };
	if (!location.image)
		return fail_code(&trace_error, ENOENT, "%s has no code at %#" PRIx64,
				 reader->input->path, address);
	symbol->image = location.image->name;
	symbol->offset = location.offset;
	if (!location.symbol)
		return 0;
	symbol->name = symbol_has_name(location.symbol) ? symbol_name(location.symbol) : NULL;
	symbol->start = address - (location.offset - location.symbol->start);
	symbol->end = symbol->start + (location.symbol->end - location.symbol->start);
	return 0;
}
