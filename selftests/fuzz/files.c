// SPDX-License-Identifier: MIT
/* A view, lines of "OPTION VALUE", and the files of a snapshot, a raw dump or a bare ELF file. */
#include "counters/event.h"
#include "image/elf.h"
#include "input/kernel.h"
#include "sandbox.h"
#include "snippet/expand.h"
#include "views.h"

#define MODULE_START 0xffff800001000000
#define MODULE_SIZE (64 * KIB)

/* Its lines end in CR. */
static void read_snippet(const char *text)
{
	struct expansion expansion = { 0 };
	struct snippet snippet;
	struct error err;
	FILE *out = allocated(fmemopen(NULL, 4 * KIB, "w+"));

	if (!snippet_from_text(&snippet, text, &err)) {
		expansion_survey(&expansion, &snippet);
		if (!expansion_assign(&expansion, expansion.slots.count, &err)) {
			expansion_write_setup(out, &expansion);
			expansion_write_copy(out, &expansion, 1);
		}
	}
	expansion_free(&expansion);
	snippet_free(&snippet);
	fclose(out);
}

static void read_events(const char *text)
{
	struct pmc_events events = { 0 };
	struct error err;

	events_parse(&events, text, &err);
	events_free(&events);
}

static void take_option(struct input_options *options, struct view *view, const char *name,
			const char *value)
{
	if (!strcmp(name, "protocol"))
		options->protocol = value;
	else if (!strcmp(name, "framing"))
		options->framing = value;
	else if (!strcmp(name, "buffer"))
		options->buffer = value;
	else if (!strcmp(name, "reg"))
		vec_push(&options->regs, value);
	else if (!strcmp(name, "image"))
		vec_push(&options->images, value);
	else if (!strcmp(name, "annotate"))
		view->function = value;
	else if (!strcmp(name, "function"))
		vec_push(&view->listed.functions, value);
	else if (!strcmp(name, "time"))
		selection_set_time(&view->selection, value);
	else if (!strcmp(name, "within"))
		selection_set_within(&view->selection, value);
	else if (!strcmp(name, "line"))
		line_choice_parse(&view->listed.line, value);
	else if (!strcmp(name, "stack"))
		view->listed.stacks = true;
	else if (!strcmp(name, "cpu"))
		span_list_add(&view->selection.cpus, value);
	else if (!strcmp(name, "snippet"))
		read_snippet(value);
	else if (!strcmp(name, "events"))
		read_events(value);
}

static void take_options(struct input_options *options, struct view *view, char *text)
{
	while (text) {
		char *value = strsep(&text, "\n"), *name = strsep(&value, " ");

		take_option(options, view, name, value ?: "");
	}
}

/* Some names are unknown, some near and some out of a branch's reach. */
static u64 resolve(void *context __maybe_unused, const char *name)
{
	return *name ? MODULE_START - BIT(strlen(name) * 4 % 64) : 0;
}

static void read_elf(const struct view *view, struct part contents)
{
	struct machine *machine = machine_new();
	struct image *image = machine_new_image(machine, "code");

	memcpy(image_allocate(image, contents.size), contents.data, contents.size);
	if (image_is_elf(image)) {
		view_elf(view, image);
		module_map(machine, image, MODULE_START, MODULE_START + MODULE_SIZE, resolve, NULL);
	}
	machine_free(machine);
}

void fuzz(struct part input)
{
	static const char *const paths[] = { "trace.bin", "snapshot.ini", "trace.ini", "cpu0.ini",
					     "etm0.ini",  "cpu1.ini",	  "etm1.ini" };
	struct view view = { .kind = part_take_as(&input, u8) };
	struct part lines = part_next(&input), code = part_next(&input);
	char *text = xcalloc(lines.size + 1, 1);
	struct input_options options = { 0 };

	take_options(&options, &view, memcpy(text, lines.data, lines.size));
	if (input.size) {
		sandbox_put("code", code);
		for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
			sandbox_put(paths[i], part_next(&input));
		view_path(&view, options.protocol ? "trace.bin" : ".", &options);
	} else {
		read_elf(&view, code);
	}
	selection_free(&view.selection);
	vec_free(&view.listed.functions);
	free(view.listed.line.file);
	vec_free(&options.regs);
	vec_free(&options.images);
	free(text);
}
