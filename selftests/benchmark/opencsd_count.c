// SPDX-License-Identifier: MIT
/*
 * usage: opencsd_count INPUT SYMFS [BYTES]
 *
 * The peer: libopencsd counts the instructions in INPUT, or in its first BYTES of trace, and this
 * prints the bytes and the count. tracetool only opens the input. The library gets the sinks' own
 * bytes in large pieces, reads code straight from memory, and has nothing to print or look up.
 */
#include <err.h>
#include <opencsd/c_api/opencsd_c_api.h>
#include <stdio.h>

#include "input/input.h"

#define BUFFERS_MAX 64
#define TRACE_IDS 128

struct unit {
	s32 tid;
	const struct space *space;
	struct mapping window; /* around the last address that was read */
};

struct buffer {
	dcd_tree_handle_t tree;
	bool framed;
	ocsd_trc_index_t index;
	VEC(struct source) sources; /* not yet in the tree */
	VEC(struct unit *) all;
	struct unit *units[TRACE_IDS];
};

static struct buffer buffers[BUFFERS_MAX];
static struct machine *machine;
static u64 instructions;

static void unit_enter(struct unit *unit, s32 tid)
{
	unit->tid = tid;
	unit->space = machine_view(machine, tid, machine_epoch(machine)).user;
	unit->window = (struct mapping){ 0 };
}

static struct unit *buffer_unit(const struct buffer *buffer, u8 trace_id)
{
	return buffer->framed ? buffer->units[trace_id] : buffer->all.at[0];
}

static ocsd_datapath_resp_t on_element(const void *context,
				       const ocsd_trc_index_t index __maybe_unused,
				       const uint8_t trace_id,
				       const ocsd_generic_trace_elem *element)
{
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		instructions += element->num_instr_range;
	else if (element->elem_type == OCSD_GEN_TRC_ELEM_PE_CONTEXT &&
		 element->context.ctxt_id_valid)
		unit_enter(buffer_unit(context, trace_id), element->context.context_id);
	return OCSD_RESP_CONT;
}

static uint32_t on_read(const void *context, const ocsd_vaddr_t address,
			const ocsd_mem_space_acc_t space __maybe_unused, const uint8_t trace_id,
			const uint32_t wanted, uint8_t *bytes)
{
	struct unit *unit = buffer_unit(context, trace_id);
	const u8 *code;
	size_t size;

	if (address < unit->window.start || address >= unit->window.end) {
		const struct mapping *mapping = space_find(unit->space, address, NULL);

		if (!mapping)
			return 0;
		unit->window = *mapping;
	}
	code = mapping_code(&unit->window, address, &size);
	if (!code)
		return 0;
	size = min(size, wanted);
	memcpy(bytes, code, size);
	return size;
}

static ocsd_err_t decoder_create(dcd_tree_handle_t tree, const struct source *source, u8 *id)
{
	const u32 *regs = source->regs;
	ocsd_etmv4_cfg etm = { .reg_idr0 = regs[TRCIDR0],
			       .reg_idr1 = regs[TRCIDR1],
			       .reg_idr2 = regs[TRCIDR2],
			       .reg_idr8 = regs[TRCIDR8],
			       .reg_configr = regs[TRCCONFIGR],
			       .reg_traceidr = source->trace_id,
			       .arch_ver = ARCH_V8,
			       .core_prof = profile_CortexA };
	ocsd_ete_cfg ete = { .reg_idr0 = regs[TRCIDR0],
			     .reg_idr1 = regs[TRCIDR1],
			     .reg_idr2 = regs[TRCIDR2],
			     .reg_idr8 = regs[TRCIDR8],
			     .reg_devarch = regs[TRCDEVARCH],
			     .reg_configr = regs[TRCCONFIGR],
			     .reg_traceidr = source->trace_id,
			     .arch_ver = ARCH_AA64,
			     .core_prof = profile_CortexA };

	if (source->protocol == PROTOCOL_ETE)
		return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETE,
					      OCSD_CREATE_FLG_FULL_DECODER, &ete, id);
	return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, OCSD_CREATE_FLG_FULL_DECODER,
				      &etm, id);
}

static void buffer_add_unit(struct buffer *buffer, const struct source *source)
{
	struct unit *unit = xnew(struct unit);
	u8 id;

	/* The callback reaches only the decoders that already exist. */
	if (decoder_create(buffer->tree, source, &id) ||
	    ocsd_dt_set_gen_elem_outfn(buffer->tree, on_element, buffer))
		errx(1, "libopencsd has no decoder for %s", source->name);
	unit->tid = NO_TID;
	buffer->units[source->trace_id % TRACE_IDS] = unit;
	vec_push(&buffer->all, unit);
}

/* Only a chunk says whether the buffer has frames. */
static void buffer_start(struct buffer *buffer, const struct chunk *chunk)
{
	buffer->framed = chunk->framing != FRAMING_NONE;
	buffer->tree = allocated(ocsd_create_dcd_tree(
		buffer->framed ? OCSD_TRC_SRC_FRAME_FORMATTED : OCSD_TRC_SRC_SINGLE,
		OCSD_DFRMTR_FRAME_MEM_ALIGN | OCSD_DFRMTR_RESET_ON_4X_FSYNC));
	if (ocsd_dt_add_callback_trcid_mem_acc(buffer->tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
					       on_read, buffer))
		errx(1, "libopencsd refused the images");
}

static void buffer_end(struct buffer *buffer)
{
	if (!buffer->tree)
		return;
	ocsd_dt_process_data(buffer->tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_dt_process_data(buffer->tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
	buffer->index = 0;
}

static void buffer_decode(struct buffer *buffer, const struct chunk *chunk)
{
	if (chunk->restart)
		buffer_end(buffer);
	if (!buffer->tree)
		buffer_start(buffer, chunk);
	vec_for_each(source, &buffer->sources)
		buffer_add_unit(buffer, source);
	buffer->sources.count = 0;
	/* Within a run of trace, the context packets know better than the chunk. */
	vec_for_each(unit, &buffer->all)
		unit_enter(*unit, chunk->restart ? chunk->tid : (*unit)->tid);

	for (u32 done = 0, taken; done < chunk->size; done += taken) {
		ocsd_datapath_resp_t response =
			ocsd_dt_process_data(buffer->tree, OCSD_OP_DATA, buffer->index,
					     chunk->size - done, chunk->data + done, &taken);

		if (OCSD_DATA_RESP_IS_FATAL(response) || !taken)
			errx(1, "libopencsd gave up after %" PRIu64 " instructions", instructions);
		buffer->index += taken;
	}
}

static struct buffer *buffer_find(u32 number)
{
	if (number >= BUFFERS_MAX)
		errx(1, "the input has more than %d buffers", BUFFERS_MAX);
	return &buffers[number];
}

/* Returns the bytes of trace that it decoded. */
static u64 input_decode(struct input *input, u64 limit)
{
	struct input_item item;
	struct error error;
	u64 bytes = 0;
	int ret = 0;

	while (bytes < limit && (ret = input_next(input, &item, &error)) > 0) {
		if (item.kind == ITEM_SOURCE)
			vec_push(&buffer_find(item.source.buffer)->sources, item.source);
		if (item.kind != ITEM_CHUNK)
			continue;
		buffer_decode(buffer_find(item.chunk.buffer), &item.chunk);
		bytes += item.chunk.size;
	}
	if (ret < 0)
		errx(1, "%s", error.text);
	for (size_t i = 0; i < BUFFERS_MAX; i++)
		buffer_end(&buffers[i]);
	return bytes;
}

static void notice(const char *text)
{
	warnx("%s", text);
}

int main(int argc, char **argv)
{
	struct input_options options = { .notice = notice };
	struct input *input;
	struct error error;
	u64 bytes;

	if (argc != 3 && argc != 4)
		errx(2, "usage: opencsd_count INPUT SYMFS [BYTES]");
	options.symfs = argv[2];
	input = input_open(argv[1], &options, &error);
	if (!input)
		errx(1, "%s", error.text);
	machine = input->machine;
	bytes = input_decode(input, argc == 4 ? strtoull(argv[3], NULL, 0) : UINT64_MAX);
	printf("%" PRIu64 " %" PRIu64 "\n", bytes, instructions);
	input_close(input);
	return 0;
}
