// SPDX-License-Identifier: MIT
#include "output/export/snapshot_layout.h"

#include <stdio.h>

#include "base/file.h"
#include "input/snapshot/layout.h"

#define INDEX_START "[snapshot]\nversion=1.0\ndescription=Exported by tracetool\n"

struct layout_writer {
	struct draft *draft;
	const struct trace_units *units;
};

/* The text of one ini file. */
struct ini_text {
	FILE *out;
	char *text;
	size_t size;
};

static FILE *ini_begin(struct ini_text *ini)
{
	return ini->out = allocated(open_memstream(&ini->text, &ini->size));
}

/* save() and ini_save() take ownership of @name. */
static int save(const struct layout_writer *layout, char *name, const void *data, size_t size,
		struct error *err)
{
	char *path = xasprintf("/%s", name);
	int ret = draft_write(layout->draft, path, data, size, err);

	free(path);
	free(name);
	return ret;
}

static int ini_save(const struct layout_writer *layout, struct ini_text *ini, char *name,
		    struct error *err)
{
	int ret;

	fclose(ini->out);
	ret = save(layout, name, ini->text, ini->size, err);
	free(ini->text);
	return ret;
}

/*
 * OpenCSD reads ARMv8-A as version 8.0, and then misses pointer-authentication branches. ARM-AA64
 * enables every extension that it knows.
 */
static const char *core_type(const struct source *source)
{
	static const char *const v7[] = {
		[PROFILE_A] = "ARMv7-A", [PROFILE_R] = "ARMv7-R", [PROFILE_M] = "ARMv7-M"
	};
	static const char *const later[] = {
		[PROFILE_A] = "ARM-AA64", [PROFILE_R] = "ARM-AA64-R", [PROFILE_M] = "ARMv8-M"
	};

	return (source_protocol(source)->etm4_packets ? later : v7)[source->profile];
}

static int write_core(const struct layout_writer *layout, const struct trace_unit *unit,
		      const mappings_t *dumps, struct error *err)
{
	struct ini_text ini;
	FILE *out = ini_begin(&ini);

	fprintf(out, "[device]\nname=cpu_%u\nclass=core\ntype=%s\n", unit->cpu,
		core_type(&unit->source));
	for (size_t i = 0; i < dumps->count; i++)
		fprintf(out, "\n; %.100s\n[dump%zu]\nfile=code_%zu.bin\naddress=0x%" PRIx64 "\n",
			basename(dumps->at[i].image->name), i, i, dumps->at[i].start);
	return ini_save(layout, &ini, xasprintf("cpu_%u.ini", unit->cpu), err);
}

static int write_unit(const struct layout_writer *layout, const struct trace_unit *unit,
		      struct error *err)
{
	const struct protocol_info *protocol = source_protocol(&unit->source);
	struct ini_text ini;
	FILE *out = ini_begin(&ini);

	fprintf(out, "[device]\nname=unit_%u\nclass=trace_source\ntype=%s\n\n[regs]\n%s=0x%x\n",
		unit->cpu, protocol->device_type, protocol->id_register, unit->trace_id);
	for (const struct protocol_register *reg = protocol->registers; reg->name; reg++)
		fprintf(out, "%s=0x%x\n", reg->name, unit->source.regs[reg->index]);
	return ini_save(layout, &ini, xasprintf("unit_%u.ini", unit->cpu), err);
}

/* @format has two conversions, and both get the CPU's number. */
static void write_pairs(FILE *out, const struct trace_units *units, const char *format)
{
	for (size_t i = 0; i < units->count; i++)
		fprintf(out, format, units->at[i].cpu, units->at[i].cpu);
}

static int write_metadata(const struct layout_writer *layout, const struct trace_clock *clock,
			  struct error *err)
{
	struct ini_text ini;
	FILE *out = ini_begin(&ini);

	fputs("[trace_buffers]\nbuffers=buffer\n\n"
	      "[buffer]\nname=sink\nfile=" SNAPSHOT_TRACE
	      "\nformat=coresight\n\n[source_buffers]\n",
	      out);
	write_pairs(out, layout->units, "unit_%u=sink\n");
	fputs("\n[core_trace_sources]\n", out);
	write_pairs(out, layout->units, "cpu_%u=unit_%u\n");
	if (clock->known && clock->mult)
		fprintf(out, "\n[timestamp]\nfrequency=%.0f\n",
			(double)NS_PER_SECOND * BIT(clock->shift) / clock->mult);
	return ini_save(layout, &ini, xstrdup("trace.ini"), err);
}

static int write_index(const struct layout_writer *layout, struct error *err)
{
	struct ini_text ini;
	FILE *out = ini_begin(&ini);

	fputs(INDEX_START "\n[device_list]\n", out);
	write_pairs(out, layout->units, "core%u=cpu_%u.ini\n");
	write_pairs(out, layout->units, "source%u=unit_%u.ini\n");
	fputs("\n[trace]\nmetadata=trace.ini\n", out);
	return ini_save(layout, &ini, xstrdup(SNAPSHOT_INI), err);
}

/* OpenCSD has one memory for all cores, and refuses a dump that overlaps another. */
static int write_devices(const struct layout_writer *layout, const mappings_t *dumps,
			 struct error *err)
{
	for (size_t i = 0; i < dumps->count; i++) {
		const struct mapping *dump = &dumps->at[i];

		if (save(layout, xasprintf("code_%zu.bin", i), dump->image->data + dump->offset,
			 dump->end - dump->start, err))
			return -1;
	}
	for (size_t i = 0; i < layout->units->count; i++)
		if (write_core(layout, &layout->units->at[i], i ? &(mappings_t){ 0 } : dumps,
			       err) ||
		    write_unit(layout, &layout->units->at[i], err))
			return -1;
	return 0;
}

int snapshot_write_layout(struct draft *draft, const struct trace_units *units,
			  const mappings_t *dumps, const struct trace_clock *clock,
			  struct error *err)
{
	const struct layout_writer layout = { draft, units };

	if (write_devices(&layout, dumps, err) || write_metadata(&layout, clock, err))
		return -1;
	return write_index(&layout, err);
}

bool snapshot_is_exported(const char *directory)
{
	char *path = xasprintf("%s/" SNAPSHOT_INI, directory);
	bool exported = file_begins_with(path, INDEX_START);

	free(path);
	return exported;
}
