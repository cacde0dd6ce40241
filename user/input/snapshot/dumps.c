// SPDX-License-Identifier: MIT
#include "input/snapshot/dumps.h"

#include <strings.h>
#include <xxhash.h>

#include "base/text.h"
#include "input/snapshot/path.h"

#define DUMPS_MAX (256 * KIB)
/* A core's dumps are mapped twice for each source: in the buffer's pool, and for the source. */
#define SECTIONS_MAX (2 * MIB)

/* Sets of security states and exception levels, with a bit for each pair. */
#define LEVEL(security, el) BIT(SECURITY_##security *EL_COUNT + (el))
#define EL0_EL1(security) (LEVEL(security, 0) | LEVEL(security, 1))
#define EL0_TO_EL2(security) (EL0_EL1(security) | LEVEL(security, 2))
#define ALL_LEVELS (BIT(SECURITY_COUNT * EL_COUNT) - 1)

struct dump_file {
	XXH128_hash_t name;
	struct image *image;
};

struct layer {
	const struct space *under;
	struct mapping mapping;
	const struct space *result;
};

void dumps_init(struct dumps *dumps, struct input *input, const char *directory)
{
	*dumps = (struct dumps){
		input, directory, TABLE(struct dump_file, name), TABLE(struct layer, mapping),
		0,     false
	};
}

void dumps_free(struct dumps *dumps)
{
	table_clear(&dumps->files);
	table_clear(&dumps->layers);
}

static u32 levels_of(struct dumps *dumps, const char *space)
{
	static const struct {
		const char *name;
		u32 levels;
	} spaces[] = {
		{ "EL1N", EL0_EL1(NON_SECURE) },
		{ "EL1S", EL0_EL1(SECURE) },
		{ "EL1R", EL0_EL1(REALM) },
		{ "EL2", LEVEL(NON_SECURE, 2) },
		{ "EL2N", LEVEL(NON_SECURE, 2) },
		{ "EL2S", LEVEL(SECURE, 2) },
		{ "EL2R", LEVEL(REALM, 2) },
		{ "EL3", LEVEL(SECURE, 3) },
		{ "ANY", ALL_LEVELS },
		{ "ROOT", EL0_TO_EL2(ROOT) | LEVEL(ROOT, 3) },
		{ "N", EL0_TO_EL2(NON_SECURE) },
		{ "S", EL0_TO_EL2(SECURE) | LEVEL(SECURE, 3) },
		{ "R", EL0_TO_EL2(REALM) },
		/* AArch32's names. */
		{ "H", LEVEL(NON_SECURE, 2) },
		{ "P", EL0_EL1(NON_SECURE) },
		{ "NP", EL0_EL1(NON_SECURE) },
		{ "SP", EL0_EL1(SECURE) },
	};

	for (size_t i = 0; space && i < ARRAY_SIZE(spaces); i++)
		if (!strcasecmp(space, spaces[i].name))
			return spaces[i].levels;
	if (space && !dumps->warned)
		notify(dumps->input->options->notice,
		       "space \"%s\" is not a known one such as EL1N, EL2, N or S, so its dump is used in every space",
		       space);
	dumps->warned |= !!space;
	return ALL_LEVELS;
}

static struct image *dump_image(struct dumps *dumps, const char *name)
{
	XXH128_hash_t key = XXH3_128bits(name, strlen(name));
	struct dump_file *file = table_get(&dumps->files, &key);
	struct error err;
	char *path;

	if (file->image)
		return file->image;
	file->image = machine_new_image(dumps->input->machine, name);
	path = snapshot_path(dumps->directory, name);
	if (image_load(file->image, path, &err))
		notify(dumps->input->options->notice, "%s; its code cannot be decoded", err.text);
	free(path);
	return file->image;
}

static int optional_number(const struct ini_section *section, const char *key, u64 *value,
			   struct error *err)
{
	const char *text = ini_value(section, key);

	*value = 0;
	if (text && !text_to_number(text, value))
		return fail(err, "%s is \"%s\": give a decimal or 0x number", key, text);
	return 0;
}

static int dump_read(struct dumps *dumps, const struct ini_section *section,
		     struct mapping *mapping, struct error *err)
{
	u64 length;

	if (!ini_value(section, "file") || !ini_value(section, "address"))
		return fail(err, "a dump needs file= and address=");
	if (optional_number(section, "address", &mapping->start, err) ||
	    optional_number(section, "offset", &mapping->offset, err) ||
	    optional_number(section, "length", &length, err))
		return -1;
	mapping->image = dump_image(dumps, ini_value(section, "file"));
	if (mapping->image->data) {
		u64 held = mapping->image->size - min(mapping->offset, mapping->image->size);

		length = length ? min(length, held) : held;
	}
	mapping->end = mapping->start + min(length, UINT64_MAX - mapping->start);
	return 0;
}

/* A dump whose file is missing only names its addresses, so it must not hide other code. */
static bool adds_nothing(const struct space *space, const struct mapping *mapping)
{
	u64 end;
	const struct mapping *there = space_find(space, mapping->start, &end);

	return there && (!mapping->image->data ||
			 (!memcmp(there, mapping, sizeof(*there)) && end == mapping->end));
}

static const struct space *lay(struct dumps *dumps, const struct space *under,
			       const struct mapping *mapping)
{
	struct layer key, *layer;

	if (adds_nothing(under, mapping))
		return under;
	memset(&key, 0, sizeof(key));
	key.under = under;
	memcpy(&key.mapping, mapping, sizeof(*mapping));
	layer = table_get(&dumps->layers, &key);
	if (!layer->result)
		layer->result = machine_map_fixed(dumps->input->machine, under, mapping);
	return layer->result;
}

static int dump_lay(struct dumps *dumps, const struct ini_section *section, bool present,
		    struct source *source, struct error *err)
{
	u32 levels = levels_of(dumps, ini_value(section, "space"));
	struct mapping mapping;

	memset(&mapping, 0, sizeof(mapping));
	if (dump_read(dumps, section, &mapping, err))
		return -1;
	if (dumps->layers.entries.count > DUMPS_MAX)
		return fail_limit(err, DUMPS_MAX, "distinct dumps");
	for (int i = 0; present == !!mapping.image->data && i < SECURITY_COUNT * EL_COUNT; i++) {
		const struct space **space = &source->memory[i / EL_COUNT][i % EL_COUNT];

		if (levels & BIT(i))
			*space = lay(dumps, *space, &mapping);
	}
	return 0;
}

int dumps_lay(struct dumps *dumps, const struct ini *core, struct source *source, struct error *err)
{
	dumps->sections += core->sections.count;
	if (dumps->sections > SECTIONS_MAX)
		return fail_limit(err, SECTIONS_MAX / 2, "dumps, counted for each source");
	for (int present = false; present <= true; present++) {
		for (size_t i = core->sections.count; i--;) {
			const struct ini_section *section = &core->sections.at[i];

			if (!strncasecmp(section->name, "dump", strlen("dump")) &&
			    dump_lay(dumps, section, present, source, err))
				return fail_in(err, "%s: [%s]", core->name, section->name);
		}
	}
	return 0;
}
