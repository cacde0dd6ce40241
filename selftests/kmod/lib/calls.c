// SPDX-License-Identifier: GPL-2.0
/* The image is the markers alone: the decoder skips all else, up to the next address. */
#include <opencsd/c_api/opencsd_c_api.h>

#include "calls.h"

#define TRACE_IDS 128
#define NS_PER_MS 1000000

struct decoder {
	struct calls *calls;
	struct thread_calls *running[TRACE_IDS];
	uint64_t time;
};

const struct thread_calls *calls_of(const struct calls *calls, pid_t tid)
{
	for (unsigned int i = 0; i < calls->thread_count; i++) {
		if (calls->threads[i].tid == tid)
			return &calls->threads[i];
	}
	return NULL;
}

unsigned int calls_threads_with(const struct calls *calls, enum marker marker, uint64_t count)
{
	unsigned int threads = 0;

	for (unsigned int i = 0; i < calls->thread_count; i++)
		threads += calls->threads[i].markers[marker].count == count;
	return threads;
}

static struct thread_calls *calls_thread(struct calls *calls, pid_t tid)
{
	if (!calls_of(calls, tid)) {
		NEED(calls->thread_count < CALLS_THREADS_MAX);
		calls->threads[calls->thread_count++].tid = tid;
	}
	return (struct thread_calls *)calls_of(calls, tid);
}

static void decoder_range(struct decoder *decoder, struct thread_calls *thread, uint64_t start)
{
	NEED(thread);
	for (int i = 0; i < MARKER_COUNT; i++) {
		struct marker_calls *calls = &thread->markers[i];

		if (start != (uintptr_t)markers[i])
			continue;
		if (!calls->count++)
			calls->first_time = decoder->time;
		calls->last_time = decoder->time;
		decoder->calls->totals[i]++;
	}
}

static ocsd_datapath_resp_t decoder_element(const void *context, ocsd_trc_index_t index,
					    uint8_t trace_id,
					    const ocsd_generic_trace_elem *element)
{
	struct decoder *decoder = (struct decoder *)context;
	const ocsd_pe_context *pe = &element->context;

	(void)index;
	if (element->elem_type == OCSD_GEN_TRC_ELEM_PE_CONTEXT) {
		decoder->calls->kernel_entries += pe->exception_level != ocsd_EL0;
		decoder->running[trace_id] =
			calls_thread(decoder->calls, pe->ctxt_id_valid ? pe->context_id : pe->vmid);
	}
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		decoder_range(decoder, decoder->running[trace_id], element->st_addr);
	decoder->calls->timestamps += element->elem_type == OCSD_GEN_TRC_ELEM_TIMESTAMP;
	decoder->calls->cycle_counts += element->elem_type == OCSD_GEN_TRC_ELEM_CYCLE_COUNT;
	return OCSD_RESP_CONT;
}

static void tree_add_ete(dcd_tree_handle_t tree, const struct tracetool_source *source)
{
	ocsd_ete_cfg config = {
		.reg_idr0 = source->trcidr0,
		.reg_idr1 = source->trcidr1,
		.reg_idr2 = source->trcidr2,
		.reg_idr8 = source->trcidr8,
		.reg_devarch = source->trcdevarch,
		.reg_configr = source->trcconfigr,
		.reg_traceidr = source->trace_id,
		.arch_ver = ARCH_AA64,
		.core_prof = profile_CortexA,
	};
	unsigned char id;

	NEED(!ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETE, OCSD_CREATE_FLG_FULL_DECODER,
				     &config, &id));
}

static void tree_add_etm4(dcd_tree_handle_t tree, const struct tracetool_source *source)
{
	ocsd_etmv4_cfg config = {
		.reg_idr0 = source->trcidr0,
		.reg_idr1 = source->trcidr1,
		.reg_idr2 = source->trcidr2,
		.reg_idr8 = source->trcidr8,
		.reg_configr = source->trcconfigr,
		.reg_traceidr = source->trace_id,
		.arch_ver = ARCH_V8,
		.core_prof = profile_CortexA,
	};
	unsigned char id;

	NEED(!ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, OCSD_CREATE_FLG_FULL_DECODER,
				     &config, &id));
}

/* The reset between segments holds the module to its word that each stands alone. */
static void tree_decode(dcd_tree_handle_t tree, const struct segment *segment)
{
	uint32_t used;

	NEED(OCSD_DATA_RESP_IS_CONT(
		ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, segment->size, segment->data, &used)));
	NEED(used == segment->size);
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	ocsd_dt_process_data(tree, OCSD_OP_RESET, 0, 0, NULL, NULL);
}

static dcd_tree_handle_t tree_create(const struct stream *stream, uint32_t sink)
{
	bool formatted = stream->sources->header.flags & TRACETOOL_SOURCE_FORMATTED;
	dcd_tree_handle_t tree =
		ocsd_create_dcd_tree(formatted ? OCSD_TRC_SRC_FRAME_FORMATTED : OCSD_TRC_SRC_SINGLE,
				     OCSD_DFRMTR_FRAME_MEM_ALIGN);
	uintptr_t start = (uintptr_t)__start_marker_text;

	NEED(tree);
	for (unsigned int i = 0; i < stream->source_count; i++) {
		const struct tracetool_source *source = &stream->sources[i];

		if (source->sink != sink)
			continue;
		if (source->protocol == TRACETOOL_PROTOCOL_ETE)
			tree_add_ete(tree, source);
		else
			tree_add_etm4(tree, source);
	}
	NEED(!ocsd_dt_add_buffer_mem_acc(tree, start, OCSD_MEM_SPACE_ANY, __start_marker_text,
					 (uintptr_t)__stop_marker_text - start));
	return tree;
}

void calls_decode(struct calls *calls, const struct stream *stream)
{
	dcd_tree_handle_t trees[STREAM_CPUS_MAX] = {};
	struct decoder decoder = { .calls = calls };

	*calls = (struct calls){};
	for (const struct segment *segment = stream->first; segment; segment = segment->next) {
		dcd_tree_handle_t *tree = &trees[segment->sink];

		if (!*tree) {
			*tree = tree_create(stream, segment->sink);
			NEED(!ocsd_dt_set_gen_elem_outfn(*tree, decoder_element, &decoder));
		}
		decoder.time = segment->time_end;
		tree_decode(*tree, segment);
	}
	for (unsigned int sink = 0; sink < STREAM_CPUS_MAX; sink++) {
		if (trees[sink])
			ocsd_destroy_dcd_tree(trees[sink]);
	}
}

void calls_collect(struct calls *calls, struct stream *stream, struct client *client,
		   struct target target)
{
	target_release(target);
	stream_follow(stream, client, target.pid);
	stream_finish(stream, client);
	client_close(client);
	printf("# %llu bytes in %llu ms, %llu swaps, %llu abandoned\n", stream->end.bytes_captured,
	       (stream->end.time - stream->first_clock.time) / NS_PER_MS, stream->end.swaps,
	       stream->end.swaps_abandoned);
	fflush(stdout);
	calls_decode(calls, stream);
}

void calls_capture(struct calls *calls, struct stream *stream, struct target target, uint32_t flags)
{
	struct client client;

	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	NEED(!client_trace(&client, target.pid, flags));
	calls_collect(calls, stream, &client, target);
	NEED(!calls->kernel_entries || (flags & TRACETOOL_TRACE_KERNEL));
}

bool capture_works(void)
{
	struct stream stream = {};
	struct calls calls;

	calls_capture(&calls, &stream, target_hold(work_briefly), 0);
	return !stream.gap_count && calls.totals[BEFORE_EXEC] == TARGET_CALLS;
}
