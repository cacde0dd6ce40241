// SPDX-License-Identifier: MIT
/* A dump of one sink, which the command line describes. */
#include <elf.h>

#include "base/choice.h"
#include "base/text.h"
#include "image/elf.h"
#include "input/format.h"
#include "input/registers.h"

#define PAGE_SIZE_MIN (4 * KIB)

struct raw {
	struct source source;
	const struct core *core;  /* or NULL */
	enum m_profile built_for; /* by its ELF files */
	enum framing framing;
	bool source_given;
	u8 data[INPUT_CHUNK_SIZE];
};

static int raw_set_protocol(struct raw *raw, const struct input_options *options, struct error *err)
{
	static const char *const framings[] = { [FRAMING_NONE] = "none",
						[FRAMING_MEMORY] = "memory",
						[FRAMING_TPIU] = "tpiu",
						[FRAMING_DSTREAM] = "dstream" };
	struct choices decodable = CHOICES(protocols);
	const char *name = options->protocol;
	int protocol, framing;

	while (!protocols[decodable.count - 1].engine)
		decodable.count--;
	if (options->core) {
		raw->core = core_take(options->core, err);
		if (!raw->core)
			return -1;
		name = name ?: protocols[raw->core->protocol].name;
	}
	protocol = choice_take(decodable, "--protocol", name, err);
	if (protocol < 0)
		return -1;
	if (raw->core && (int)raw->core->protocol != protocol)
		return fail(err,
			    "a %s writes %s, not %s: leave out --protocol, or name another core",
			    raw->core->name, protocols[raw->core->protocol].name,
			    protocols[protocol].name);
	framing = choice_take(CHOICES(framings), "--framing", options->framing ?: "memory", err);
	if (framing < 0)
		return -1;
	raw->framing = framing;
	raw->source.protocol = protocol;
	snprintf(raw->source.name, sizeof(raw->source.name), "%s", protocols[protocol].name);
	return 0;
}

static int register_parse(struct registers *registers, const char *text, struct error *err)
{
	const char *equals = strchr(text, '=');
	char name[32];
	u64 value;

	if (!equals || !text_to_number(equals + 1, &value))
		return fail(err, "--reg %s: give NAME=VALUE, with a decimal or 0x value", text);
	snprintf(name, sizeof(name), "%.*s", (int)(equals - text), text);
	if (registers_set(registers, name, value))
		return 0;
	return fail(err, "--reg %s: the registers of %s are %s", text, registers->source->name,
		    source_protocol(registers->source)->register_help);
}

static int raw_describe(struct raw *raw, struct registers *registers,
			const struct input_options *options, struct error *err)
{
	if (raw_set_protocol(raw, options, err))
		return -1;
	vec_for_each(text, &options->regs)
		if (register_parse(registers, *text, err))
			return -1;
	return 0;
}

static void raw_map(struct input *input, struct image *image, u64 start, u64 size, u64 offset)
{
	struct mapping mapping = { start, start + min(size, UINT64_MAX - start), offset,
				   .image = image };
	struct source *source = &((struct raw *)input->reader)->source;
	const struct space *space =
		machine_map_fixed(input->machine, source->memory[0][0], &mapping);

	for (int security = 0; security < SECURITY_COUNT; security++)
		for (int el = 0; el < EL_COUNT; el++)
			source->memory[security][el] = space;
}

/* A load @address is that of the first segment's page, as /proc/PID/maps shows it. */
static int raw_map_segments(struct input *input, struct image *image,
			    const struct elf_layout *layout, const u64 *address, struct error *err)
{
	struct raw *raw = input->reader;
	u64 base = UINT64_MAX;

	if (layout->machine != EM_AARCH64 && layout->machine != EM_ARM)
		return fail(err, "%s is not Arm code: give the traced machine's file", image->name);
	if (!layout->segments.count)
		return fail(err, "%s has no segments to load", image->name);
	vec_for_each(segment, &layout->segments)
		base = min(base, segment->address & ~(u64)(PAGE_SIZE_MIN - 1));
	if (!address && !layout->fixed && !base)
		return fail(err, "%s is position-independent: give its load address as %s@ADDRESS",
			    image->name, image->name);
	vec_for_each(segment, &layout->segments)
		raw_map(input, image, segment->address + (address ? *address - base : 0),
			segment->size, segment->offset);
	if (layout->machine == EM_ARM)
		raw->built_for = max(raw->built_for, elf_m_profile(image));
	return 0;
}

static int raw_map_file(struct input *input, const char *path, const u64 *address,
			struct error *err)
{
	struct image *image = machine_new_image(input->machine, path);
	struct elf_layout layout;
	int ret;

	if (image_load(image, path, err))
		return strchr(path, '@') ? fail_in(err, "--image takes a decimal or 0x address") :
					   -1;
	if (!image_is_elf(image)) {
		if (!address)
			return fail(err, "%s is not an ELF file: give its address as %s@ADDRESS",
				    image->name, image->name);
		raw_map(input, image, *address, image->size, 0);
		return 0;
	}
	ret = elf_layout_read(&layout, image, err) ?:
		      raw_map_segments(input, image, &layout, address, err);
	elf_layout_free(&layout);
	return ret;
}

static int raw_add_image(struct input *input, const char *text, struct error *err)
{
	char *path = xstrdup(text), *at = strrchr(path, '@');
	u64 address;
	bool placed = at && text_to_number(at + 1, &address);
	int ret;

	if (placed)
		*at = '\0';
	ret = raw_map_file(input, path, placed ? &address : NULL, err);
	free(path);
	return ret;
}

static bool raw_recognise(const struct input *input)
{
	return input_is_raw(input->options) && input->probe.file;
}

int input_check_options(const struct input_options *options, struct error *err)
{
	struct raw *raw = xnew(struct raw);
	struct registers registers = { .source = &raw->source };
	int ret = input_is_raw(options) ? raw_describe(raw, &registers, options, err) : 0;

	free(raw);
	return ret;
}

static int raw_choose_core(struct raw *raw, struct registers *registers, struct error *err)
{
	const struct core *core = raw->core;

	if (core && raw->built_for && core->profile != PROFILE_M)
		return fail(err, "its code is built for a Cortex-M, and not for a %s: check --core",
			    core->name);
	if (core) {
		raw->source.profile = core->profile;
		registers->usual = core->regs;
	} else if (raw->built_for) {
		raw->source.profile = PROFILE_M;
		registers->usual =
			core_m_registers(raw->source.protocol, raw->built_for == M_PROFILE_V8);
	}
	return 0;
}

static int raw_open(struct input *input, struct error *err)
{
	const struct input_options *options = input->options;
	struct raw *raw = xnew(struct raw);
	struct registers registers = { .source = &raw->source };

	input->reader = raw;
	raw->source.cpu = NO_CPU;
	raw->source.has_memory = true;
	if (raw_describe(raw, &registers, options, err))
		return -1;
	if (options->vmlinux && raw_add_image(input, options->vmlinux, err))
		return -1;
	vec_for_each(text, &options->images)
		if (raw_add_image(input, *text, err))
			return -1;
	if (raw_choose_core(raw, &registers, err))
		return -1;
	registers_finish(&registers, options->notice);
	return 0;
}

static int raw_next(struct input *input, struct input_item *item, struct error *err)
{
	struct raw *raw = input->reader;
	size_t size = input->done ? 0 : input->probe.magic_size;

	if (!raw->source_given) {
		raw->source_given = true;
		item->kind = ITEM_SOURCE;
		item->source = raw->source;
		return 1;
	}
	memcpy(raw->data, input->probe.magic, size);
	size += fread(raw->data + size, 1, sizeof(raw->data) - size, input->probe.file);
	if (ferror(input->probe.file))
		return fail(err, "cannot read it: %m");
	item->kind = ITEM_CHUNK;
	item->chunk = (struct chunk){ .framing = raw->framing,
				      .data = raw->data,
				      .size = size,
				      .restart = !input->done,
				      .raw_dump = true,
				      .tid = NO_TID };
	input->done += size;
	return size > 0;
}

static void raw_close(struct input *input)
{
	free(input->reader);
}

const struct input_format raw_format = {
	.recognise = raw_recognise,
	.open = raw_open,
	.next = raw_next,
	.close = raw_close,
};
