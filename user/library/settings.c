// SPDX-License-Identifier: MIT
#include <errno.h>

#include "library/reader.h"

static const char *copy(struct trace_settings *settings, const char *text)
{
	if (!text)
		return NULL;
	vec_push(&settings->copies, xstrdup(text));
	return *vec_last(&settings->copies);
}

static void copy_all(struct trace_settings *settings, const struct tracetool_trace_options *options)
{
	struct input_options *input = &settings->input;

	input->symfs = settings->search.symfs = copy(settings, options->symfs);
	input->vmlinux = copy(settings, options->vmlinux);
	input->buffer = copy(settings, options->buffer);
	input->protocol = copy(settings, options->protocol);
	input->core = copy(settings, options->core);
	input->framing = copy(settings, options->framing);
	for (const char *const *text = options->debug; text && *text; text++)
		vec_push(&settings->search.debug, copy(settings, *text));
	for (const char *const *text = options->registers; text && *text; text++)
		vec_push(&input->regs, copy(settings, *text));
	for (const char *const *text = options->images; text && *text; text++)
		vec_push(&input->images, copy(settings, *text));
	settings->decode.threads = options->threads;
	settings->notice = options->notice;
	settings->context = options->context;
}

int trace_settings_take(struct trace_settings *settings,
			const struct tracetool_trace_options *options, struct error *err)
{
	static const struct tracetool_trace_options zeros;
	const struct input_options *input = &settings->input;

	options = options ?: &zeros;
	if (options->flags ||
	    memcmp(options->reserved, zeros.reserved, sizeof(zeros.reserved)) != 0)
		return fail_code(err, EINVAL, "this libtracetool does not know those options");
	if (options->threads > DECODE_THREADS_MAX)
		return fail_code(err, EINVAL, "%u threads are too many: the most is %d",
				 options->threads, DECODE_THREADS_MAX);
	copy_all(settings, options);
	if (!input_is_raw(input) && (input->regs.count || input->images.count || input->framing))
		return fail_code(
			err, EINVAL,
			"registers, images and a framing describe a raw dump, which needs a protocol or a core");
	return input_check_options(input, err) ? -EINVAL : 0;
}

void trace_settings_free(struct trace_settings *settings)
{
	vec_for_each(text, &settings->copies)
		free(*text);
	vec_free(&settings->copies);
	vec_free(&settings->search.debug);
	vec_free(&settings->input.regs);
	vec_free(&settings->input.images);
}
