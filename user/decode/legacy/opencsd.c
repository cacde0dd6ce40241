// SPDX-License-Identifier: MIT
#if HAVE_OPENCSD
#include "decode/legacy/opencsd.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define PACKET_TEXT_MAX 1024

#define FUNCTIONS(F)                      \
	F(ocsd_create_dcd_tree)           \
	F(ocsd_destroy_dcd_tree)          \
	F(ocsd_dt_create_decoder)         \
	F(ocsd_dt_add_callback_mem_acc)   \
	F(ocsd_dt_set_gen_elem_outfn)     \
	F(ocsd_dt_attach_packet_callback) \
	F(ocsd_dt_process_data)           \
	F(ocsd_pkt_str)

#define DECLARE(name) typeof(name) *(name);
static struct {
	FUNCTIONS(DECLARE)
} lib;

/* libopencsd keeps its decode trees and its errors in global variables. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct opencsd {
	struct opencsd_client client;
	dcd_tree_handle_t tree;
	ocsd_trace_protocol_t protocol;
	u64 offset;
};

static bool all_found;

static void load(void)
{
	char soname[32];
	void *handle;

	snprintf(soname, sizeof(soname), "libopencsd_c_api.so.%d", OCSD_VER_MAJOR);
	handle = dlopen(soname, RTLD_LAZY);
	if (!handle)
		return;
	all_found = true;
#define BIND(name)                       \
	lib.name = dlsym(handle, #name); \
	all_found = all_found && lib.name;
	FUNCTIONS(BIND)
}

int opencsd_load(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return all_found ? 0 : fail(err, "ETMv3 and PTM need libopencsd: install libopencsd1");
}

/* Extends the library's 32-bit offset to 64 bits. */
static u64 full_offset(const struct opencsd *opencsd, ocsd_trc_index_t index)
{
	return opencsd->offset + (s32)(index - (u32)opencsd->offset);
}

static ocsd_datapath_resp_t on_element(const void *context, const ocsd_trc_index_t index,
				       const uint8_t id __maybe_unused,
				       const ocsd_generic_trace_elem *element)
{
	const struct opencsd *opencsd = context;

	opencsd->client.element(opencsd->client.context, full_offset(opencsd, index), element);
	return OCSD_RESP_CONT;
}

static uint32_t on_read(const void *context, const ocsd_vaddr_t address,
			const ocsd_mem_space_acc_t space __maybe_unused, const uint32_t size,
			uint8_t *bytes)
{
	const struct opencsd *opencsd = context;

	return opencsd->client.read(opencsd->client.context, address, bytes, size);
}

static ocsd_datapath_resp_t on_packet(const void *context, const ocsd_datapath_op_t op,
				      const ocsd_trc_index_t index, const void *packet)
{
	const struct opencsd *opencsd = context;
	char text[PACKET_TEXT_MAX];

	if (op == OCSD_OP_DATA && !lib.ocsd_pkt_str(opencsd->protocol, packet, text, sizeof(text)))
		opencsd->client.packet(opencsd->client.context, full_offset(opencsd, index), text);
	return OCSD_RESP_CONT;
}

static ocsd_err_t create_decoder(struct opencsd *opencsd, const struct source *source, u8 *id)
{
	static const ocsd_core_profile_t profiles[] = { profile_CortexA, profile_CortexR,
							profile_CortexM };
	int flags =
		opencsd->client.packet ? OCSD_CREATE_FLG_PACKET_PROC : OCSD_CREATE_FLG_FULL_DECODER;
	const u32 *regs = source->regs;
	/* The decode tree has only this source, so any valid trace ID works. */
	ocsd_etmv3_cfg etm = { regs[ETMIDR],  regs[ETMCR],
			       regs[ETMCCER], 1,
			       ARCH_V7,	      profiles[source->profile] };
	ocsd_ptm_cfg ptm = { regs[ETMIDR],  regs[ETMCR],
			     regs[ETMCCER], 1,
			     ARCH_V7,	    profiles[source->profile] };

	if (opencsd->protocol == OCSD_PROTOCOL_PTM)
		return lib.ocsd_dt_create_decoder(opencsd->tree, OCSD_BUILTIN_DCD_PTM, flags, &ptm,
						  id);
	return lib.ocsd_dt_create_decoder(opencsd->tree, OCSD_BUILTIN_DCD_ETMV3, flags, &etm, id);
}

static ocsd_err_t attach(struct opencsd *opencsd, u8 id)
{
	if (opencsd->client.packet)
		return lib.ocsd_dt_attach_packet_callback(opencsd->tree, id, OCSD_C_API_CB_PKT_SINK,
							  on_packet, opencsd);
	return lib.ocsd_dt_set_gen_elem_outfn(opencsd->tree, on_element, opencsd) ?:
		       lib.ocsd_dt_add_callback_mem_acc(opencsd->tree, 0, UINT32_MAX,
							OCSD_MEM_SPACE_ANY, on_read, opencsd);
}

struct opencsd *opencsd_new(const struct source *source, const struct opencsd_client *client)
{
	struct opencsd *opencsd = xnew(struct opencsd);
	bool failed;
	u8 id;

	opencsd->client = *client;
	opencsd->protocol =
		source->protocol == PROTOCOL_PTM ? OCSD_PROTOCOL_PTM : OCSD_PROTOCOL_ETMV3;
	pthread_mutex_lock(&lock);
	opencsd->tree = allocated(lib.ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0));
	failed = create_decoder(opencsd, source, &id) || attach(opencsd, id);
	pthread_mutex_unlock(&lock);
	if (!failed)
		return opencsd;
	opencsd_free(opencsd);
	return NULL;
}

static bool process(struct opencsd *opencsd, ocsd_datapath_op_t op, const u8 *data, u32 *size)
{
	ocsd_datapath_resp_t response;

	pthread_mutex_lock(&lock);
	response = lib.ocsd_dt_process_data(opencsd->tree, op, opencsd->offset, *size, data, size);
	pthread_mutex_unlock(&lock);
	return !OCSD_DATA_RESP_IS_FATAL(response);
}

size_t opencsd_feed(struct opencsd *opencsd, const u8 *data, size_t size)
{
	u32 taken = size;

	if (!process(opencsd, OCSD_OP_DATA, data, &taken) || taken < size) {
		process(opencsd, OCSD_OP_RESET, NULL, &(u32){ 0 });
		taken = min(taken, size - 1);
		/* The caller skips one byte. */
		opencsd->offset++;
	}
	opencsd->offset += taken;
	return taken;
}

void opencsd_finish(struct opencsd *opencsd)
{
	process(opencsd, OCSD_OP_EOT, NULL, &(u32){ 0 });
}

void opencsd_free(struct opencsd *opencsd)
{
	pthread_mutex_lock(&lock);
	lib.ocsd_destroy_dcd_tree(opencsd->tree);
	pthread_mutex_unlock(&lock);
	free(opencsd);
}
#endif
