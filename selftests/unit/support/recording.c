// SPDX-License-Identifier: MIT
#include "support/recording.h"

#include <err.h>
#include <stdio.h>
#include <unistd.h>

#define FRAME_SIZE 16

/* One byte on the trace bus. */
struct beat {
	u8 id, data;
};

void recording_plan(struct recording *recording, u32 seed, u32 ranges)
{
	struct walk_options *options = &recording->options;
	struct dice *dice = &recording->dice;

	*recording = (struct recording){ .dice = dice_of(seed), .options.ranges = ranges };
	options->functions = 4 << dice_roll(dice, 9);
	options->sync_period = 64 << dice_roll(dice, 6);
	options->max_depth = dice_one_in(dice, 4) ? 1 + dice_roll(dice, 40) : 0;
	options->ete = dice_one_in(dice, 2);
	options->source_addresses = options->ete && dice_one_in(dice, 2);
	options->return_stack = dice_one_in(dice, 3);
	options->cycles = dice_one_in(dice, 3);
	options->timestamps = dice_one_in(dice, 2);
	options->interrupts = dice_one_in(dice, 2);
	options->kernel = dice_one_in(dice, 2);
	options->aarch32 = dice_one_in(dice, 3);
	recording->cores = 1 + dice_roll(dice, RECORDING_CORES_MAX);
	recording->framed = recording->cores > 1 || dice_one_in(dice, 2);
}

/* Takes beats for one frame, and gives the first that is left. Only an even byte can hold an ID. */
static const struct beat *fill_frame(u8 *frame, const struct beat *beat, u8 *id)
{
	u8 *flags = &frame[FRAME_SIZE - 1];

	*flags = 0;
	for (int i = 0; i < FRAME_SIZE; i += 2) {
		bool paired = i + 2 < FRAME_SIZE;

		if (beat->id != *id || (paired && beat[1].id != *id)) {
			bool delayed = beat->id == *id;

			*id = beat[delayed].id;
			frame[i] = *id << 1 | 1;
			*flags |= delayed << i / 2;
		} else {
			frame[i] = beat->data & ~1;
			*flags |= (beat++->data & 1) << i / 2;
		}
		if (paired)
			frame[i + 1] = beat++->data;
	}
	return beat;
}

static void format_frames(struct recording *recording)
{
	size_t sent[RECORDING_CORES_MAX] = { 0 }, total = 0;
	VEC(struct beat) bus = { 0 };
	u8 frame[FRAME_SIZE], id = 0;

	for (unsigned int core = 0; core < recording->cores; core++)
		total += recording->walks[core].trace.bytes.count;
	while (bus.count < total) {
		unsigned int core = dice_roll(&recording->dice, recording->cores);
		const struct encoder *trace = &recording->walks[core].trace;
		u32 burst = 1 << dice_roll(&recording->dice, 9);

		for (; burst-- && sent[core] < trace->bytes.count; sent[core]++)
			vec_push(&bus, (struct beat){ RECORDING_FIRST_ID + core,
						      trace->bytes.at[sent[core]] });
	}
	/* The null ID pads the last frame. */
	memset(vec_reserve(&bus, FRAME_SIZE), 0, FRAME_SIZE * sizeof(*bus.at));
	for (const struct beat *beat = bus.at; beat < bus.at + total;) {
		beat = fill_frame(frame, beat, &id);
		vec_append(&recording->buffer, frame, sizeof(frame));
	}
	vec_free(&bus);
}

static FILE *create(const char *name, unsigned int number, const char *suffix)
{
	char path[32];
	FILE *file;

	snprintf(path, sizeof(path), "%s%.0u.%s", name, number, suffix);
	file = fopen(path, "w");
	if (!file)
		err(1, "%s", path);
	return file;
}

static void save_bytes(const char *name, const void *bytes, size_t size)
{
	FILE *file = create(name, 0, "bin");

	fwrite(bytes, 1, size, file);
	fclose(file);
}

static const char *const region_names[REGION_COUNT] = { "arm64", "armhf", "kernel", "exit" };

static void save_regions(void)
{
	for (int i = 0; i < REGION_COUNT; i++)
		save_bytes(region_names[i], walk_region(i)->image->data,
			   walk_region(i)->image->size);
}

static void save_core(unsigned int core)
{
	FILE *file = create("cpu", core + 1, "ini");

	fprintf(file, "[device]\nname=cpu_%u\nclass=core\ntype=ARMv8-A\n", core);
	for (int i = 0; i < REGION_COUNT; i++)
		fprintf(file, "[dump%d]\nfile=%s.bin\naddress=%#" PRIx64 "\n", i, region_names[i],
			walk_region(i)->base);
	fclose(file);
}

static void save_unit(const struct walk_options *options, unsigned int core)
{
	const u32 cci = BIT(4), cid = BIT(6), ts = BIT(11), rs = BIT(12), commopt = BIT(29);
	FILE *file = create("unit", core + 1, "ini");

	fprintf(file, "[device]\nname=unit_%u\nclass=trace_source\ntype=%s\n[regs]\n", core,
		options->ete ? "ETE" : "ETM4");
	fprintf(file, "TRCTRACEIDR=%#x\nTRCCONFIGR=%#x\nTRCIDR0=%#x\nTRCIDR8=%#x\n",
		RECORDING_FIRST_ID + core,
		1 | cid | cci * options->cycles | ts * options->timestamps |
			rs * options->return_stack,
		0x08000ea1 | commopt * !options->max_depth, options->max_depth);
	fputs(options->ete ? "TRCIDR1=0x4100fff0\nTRCIDR2=0xc0001088\nTRCDEVARCH=0x47705a13\n" :
			     "TRCIDR1=0x4100f403\nTRCIDR2=0x488\n",
	      file);
	fclose(file);
}

static void save_index(const struct recording *recording)
{
	FILE *index = create("snapshot", 0, "ini"), *trace = create("trace", 0, "ini");

	fputs("[snapshot]\nversion=1.0\n[trace]\nmetadata=trace.ini\n[device_list]\n", index);
	fprintf(trace, "[trace_buffers]\nbuffers=b\n[b]\nname=sink\nfile=trace.bin\nformat=%s\n",
		recording->framed ? "coresight" : "source_data");
	fputs("[source_buffers]\n", trace);
	for (unsigned int core = 0; core < recording->cores; core++) {
		fprintf(index, "c%u=cpu%u.ini\nu%u=unit%u.ini\n", core, core + 1, core, core + 1);
		fprintf(trace, "unit_%u=sink\n", core);
	}
	fputs("[core_trace_sources]\n", trace);
	for (unsigned int core = 0; core < recording->cores; core++)
		fprintf(trace, "cpu_%u=unit_%u\n", core, core);
	fclose(index);
	fclose(trace);
}

void recording_make(struct recording *recording)
{
	const struct encoder *first = &recording->walks[0].trace;

	for (unsigned int core = 0; core < recording->cores; core++) {
		walk_take(&recording->walks[core], &recording->options, &recording->dice);
		save_core(core);
		save_unit(&recording->options, core);
	}
	if (recording->framed)
		format_frames(recording);
	else
		vec_append(&recording->buffer, first->bytes.at, first->bytes.count);
	if (access("snapshot.ini", F_OK))
		save_regions();
	save_index(recording);
	save_bytes("trace", recording->buffer.at, recording->buffer.count);
}

void recording_damage(struct recording *recording)
{
	struct dice *dice = &recording->dice;
	u8 *bytes = recording->buffer.at;
	size_t size = recording->buffer.count;

	for (size_t faults = size / 200; faults--;) {
		size_t at = dice_roll(dice, size - FRAME_SIZE);

		if (dice_one_in(dice, 8)) {
			size -= FRAME_SIZE;
			memmove(bytes + at, bytes + at + FRAME_SIZE, size - at);
		} else if (dice_one_in(dice, 8)) {
			memset(bytes + at, 0, dice_roll(dice, FRAME_SIZE));
		} else {
			bytes[at] ^= dice_one_in(dice, 2) ? BIT(dice_roll(dice, 8)) :
							    dice_roll(dice, 256);
		}
	}
	save_bytes("trace", bytes, size);
}

void recording_free(struct recording *recording)
{
	for (unsigned int core = 0; core < recording->cores; core++)
		walk_free(&recording->walks[core]);
	vec_free(&recording->buffer);
}
