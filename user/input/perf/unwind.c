// SPDX-License-Identifier: MIT
#include "input/perf/unwind.h"

#include <elf.h>

#include "image/call_frames.h"
#include "image/symbols.h"

/* `mov x8, #139; svc #0`, which is rt_sigreturn. It has no unwind rule that restores the PC. */
#define A64_SIGRETURN 0xd4000001d2801168
/* From the stack pointer there to the saved X0 to X30, SP and PC. */
#define A64_SIGNAL_REGISTERS 312

struct unwind_abi {
	u16 machine;
	u8 sp, fp;		/* DWARF's numbers */
	u8 perf_pc, count;	/* of the registers that DWARF numbers from zero */
	const u8 *perf_numbers; /* of each of those; NULL if they are the same */
	u64 address_mask;
};

static const u8 x86_64_numbers[] = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 };
static const struct unwind_abi x86_64_abi = { .machine = EM_X86_64,
					      .sp = 7,
					      .fp = 6,
					      .perf_pc = 8,
					      .count = ARRAY_SIZE(x86_64_numbers),
					      .perf_numbers = x86_64_numbers,
					      .address_mask = UINT64_MAX };
static const struct unwind_abi a64_abi = { .machine = EM_AARCH64,
					   .sp = 31,
					   .fp = 29,
					   .perf_pc = 32,
					   .count = FRAME_REGISTERS,
					   .address_mask = USER_ADDRESS_MASK };

struct unwound_image {
	const struct image *image;
	bool sought;
	struct call_frames *frames;
};

int perf_unwinder_init(struct perf_unwinder *unwinder, const char *arch, struct error *err)
{
	bool is_x86 = !strncmp(arch, "x86", strlen("x86"));

	/* A file with CoreSight trace names no architecture. */
	if (!is_x86 && *arch && strcmp(arch, "aarch64") != 0 && strcmp(arch, "arm64") != 0)
		return fail(err, "only those of arm64 and x86-64 can be unwound");
	if (call_frames_check(err))
		return -1;
	unwinder->abi = is_x86 ? &x86_64_abi : &a64_abi;
	unwinder->images = TABLE(struct unwound_image, image);
	return 0;
}

void perf_unwinder_free(struct perf_unwinder *unwinder)
{
	struct unwound_image *known;

	table_for_each(known, &unwinder->images)
		call_frames_close(known->frames);
	table_clear(&unwinder->images);
}

static bool state_read(const struct unwind_abi *abi, const struct perf_event_attr *attr,
		       const struct perf_sample *sample, struct frame_state *state)
{
	u64 value;

	*state = (struct frame_state){ .sp = abi->sp,
				       .stack = sample->stack,
				       .stack_size = sample->stack_size };
	for (unsigned int i = 0; i < abi->count; i++)
		if (perf_sample_register(attr, sample, abi->perf_numbers ? abi->perf_numbers[i] : i,
					 &value))
			frame_set_register(state, i, value);
	if (abi == &a64_abi)
		perf_sample_register(attr, sample, DWARF_VG, &state->vg);
	return perf_sample_register(attr, sample, abi->perf_pc, &state->pc) &&
	       frame_get_register(state, abi->sp, &state->stack_start);
}

static bool is_a64_sigreturn(const struct mapping *mapping, u64 pc)
{
	size_t size;
	const u8 *code = pc < mapping->end ? mapping_code(mapping, pc, &size) : NULL;

	return code && size >= sizeof(u64) && load_le64(code) == A64_SIGRETURN;
}

static enum frame_step step_a64_signal(struct frame_state *state)
{
	u64 at = state->registers[state->sp] + A64_SIGNAL_REGISTERS, value;

	for (unsigned int i = 0; i < FRAME_REGISTERS; i++, at += sizeof(u64))
		if (frame_load(state, at, &value))
			frame_set_register(state, i, value);
	return frame_load(state, at, &state->pc) ? STEP_INTERRUPTED : STEP_FAILED;
}

static bool is_in_plt(const struct mapping *mapping, u64 address)
{
	const struct symbol *symbol =
		symbols_find(mapping->image, mapping_offset(mapping, address));

	return symbol && strstr(symbol_name(symbol), "@plt");
}

/* Both architectures keep the caller's frame pointer, and then the return address, where it points.
 */
static enum frame_step step_by_frame_pointer(const struct unwind_abi *abi,
					     struct frame_state *state)
{
	u64 record, next;

	if (!frame_get_register(state, abi->fp, &record))
		return STEP_NO_RULE;
	if (!record)
		return STEP_OUTERMOST;
	if (record < state->registers[abi->sp] || !frame_load(state, record, &next) ||
	    !frame_load(state, record + sizeof(u64), &state->pc))
		return STEP_NO_RULE;
	state->known = 0;
	frame_set_register(state, abi->fp, next);
	frame_set_register(state, abi->sp, record + 2 * sizeof(u64));
	return STEP_CALLER;
}

/* Unwinds the frame that is at @address, which is the PC or else inside a call. */
static enum frame_step step(struct perf_unwinder *unwinder, const struct mapping *mapping,
			    u64 address, struct frame_state *state)
{
	struct unwound_image *known = table_get(&unwinder->images, &mapping->image);
	const struct unwind_abi *abi = unwinder->abi;
	enum frame_step result;

	if (!known->sought)
		known->frames = call_frames_open(mapping->image, abi->machine, NULL);
	known->sought = true;
	if (abi == &a64_abi && is_a64_sigreturn(mapping, state->pc))
		return step_a64_signal(state);
	result = call_frames_step(known->frames, mapping_offset(mapping, address), state);
	/* A file that is missing may well have no frame pointers, so they would mislead. */
	if (result != STEP_NO_RULE || !(known->frames || mapping->image->generated))
		return result;
	/* AArch64's linkers write no rules for a PLT, which leaves the link register alone. */
	if (abi == &a64_abi && address == state->pc && is_in_plt(mapping, address) &&
	    frame_get_register(state, DWARF_LINK_REGISTER, &state->pc))
		return STEP_CALLER;
	return step_by_frame_pointer(abi, state);
}

bool perf_unwind(struct perf_unwinder *unwinder, const struct perf_event_attr *attr,
		 const struct perf_sample *sample, bool in_kernel, const struct space *space,
		 u64 callers[PERF_CALLERS_MAX], size_t *count)
{
	enum frame_step result = STEP_INTERRUPTED;
	struct frame_state state;

	/* The kernel's own threads have no user registers. */
	if (!state_read(unwinder->abi, attr, sample, &state))
		return in_kernel;
	/* The kernel can copy nothing while the stack's own page is faulting. perf then gives up
	 * too. */
	if (!state.stack_size && space_find(space, state.pc, NULL))
		result = STEP_FAILED;
	for (bool first = true; result <= STEP_INTERRUPTED && *count < PERF_CALLERS_MAX;
	     first = false) {
		u64 address = state.pc - (result == STEP_CALLER), sp = state.registers[state.sp];
		const struct mapping *mapping = space_find(space, address, NULL);

		/* During an exec, the registers are still those of a program that has gone. */
		if (!mapping && first && in_kernel)
			return true;
		if (!mapping)
			break;
		if (in_kernel || !first)
			callers[(*count)++] = address + 1;
		result = step(unwinder, mapping, address, &state);
		state.pc &= unwinder->abi->address_mask;
		if (result == STEP_CALLER && !state.pc)
			result = STEP_OUTERMOST;
		/* Rules that make no progress would repeat one frame. */
		else if (result == STEP_CALLER && state.registers[state.sp] <= sp &&
			 state.pc - 1 == address)
			result = STEP_NO_RULE;
	}
	return result == STEP_OUTERMOST;
}
