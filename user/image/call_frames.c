// SPDX-License-Identifier: MIT
#include "image/call_frames.h"

#if HAVE_LIBDW
#include "base/table.h"
#include "image/debug_file.h"
#include "image/dwarf_file.h"

/* libdw's rules for one address take about 1 KiB. */
#define CACHED_MAX 16384

struct call_frames {
	const struct image *image;
	const struct elf_layout *layout;
	Elf *elf;
	Dwarf_CFI *cfi; /* of .eh_frame, or NULL */
	bool debug_sought;
	struct dwarf_file debug; /* for .debug_frame */
	struct table cache;
};

struct cached_frame {
	u64 offset;
	Dwarf_Frame *frame; /* NULL if no table covers it */
};

int call_frames_check(struct error *err)
{
	return libdw_load(err);
}

static struct call_frames *frames_open(const struct image *image, u16 machine)
{
	const struct elf_layout *layout = image_layout(image, ERROR_IGNORED);
	Elf *elf = layout && layout->machine == machine ? image_open_elf(image) : NULL;
	struct call_frames *frames;

	if (!elf)
		return NULL;
	frames = xnew(struct call_frames);
	*frames = (struct call_frames){ image, layout, elf, dw.getcfi_elf(elf),
					.cache = TABLE(struct cached_frame, offset) };
	return frames;
}

static void cache_clear(struct call_frames *frames)
{
	struct cached_frame *cached;

	table_for_each(cached, &frames->cache)
		free(cached->frame);
	table_clear(&frames->cache);
}

void call_frames_close(struct call_frames *frames)
{
	if (!frames)
		return;
	cache_clear(frames);
	dwarf_file_close(&frames->debug);
	if (frames->cfi)
		dw.cfi_end(frames->cfi);
	elf_end(frames->elf);
	free(frames);
}

/* Go, and C without asynchronous unwind tables, have their rules only with the debug information.
 */
static Dwarf_CFI *debug_cfi(struct call_frames *frames)
{
	if (!frames->debug_sought)
		dwarf_file_open(&frames->debug, debug_file_of(frames->image), frames->image,
				frames->layout, ERROR_IGNORED);
	frames->debug_sought = true;
	return frames->debug.dwarf ? dw.getcfi(frames->debug.dwarf) : NULL;
}

static Dwarf_Frame *frame_in(Dwarf_CFI *cfi, u64 address)
{
	Dwarf_Frame *frame;

	return cfi && !dw.cfi_addrframe(cfi, address, &frame) ? frame : NULL;
}

/* The result is valid until the next call. */
static Dwarf_Frame *frame_at(struct call_frames *frames, u64 offset)
{
	struct cached_frame *cached = frames ? table_find(&frames->cache, &offset) : NULL;
	u64 address;

	if (cached)
		return cached->frame;
	if (!frames || !elf_layout_address(frames->layout, offset, &address))
		return NULL;
	if (frames->cache.entries.count == CACHED_MAX)
		cache_clear(frames);
	cached = table_get(&frames->cache, &offset);
	cached->frame = frame_in(frames->cfi, address) ?: frame_in(debug_cfi(frames), address);
	return cached->frame;
}

enum return_place call_frames_return_place(struct call_frames *frames, u64 offset)
{
	Dwarf_Frame *frame = frame_at(frames, offset);
	Dwarf_Op room[3], *rule;
	size_t length;

	if (!frame ||
	    dw.frame_register(frame, dw.frame_info(frame, NULL, NULL, NULL), room, &rule, &length))
		return RETURN_UNKNOWN;
	/*
	 * libdw gives no rule at all for a register that keeps its value. PowerPC's prologues copy
	 * the link register to r0, and save it before they change it.
	 */
	if (rule && !(length == 1 && rule->atom == DW_OP_regx && !rule->number))
		return RETURN_SAVED;
	if (dw.frame_cfa(frame, &rule, &length) || length != 1)
		return RETURN_UNKNOWN;
	return rule->number2 ? RETURN_IN_LINK_WITH_FRAME : RETURN_IN_LINK;
}

/* Returns false if the rule says that the caller's register has no value. */
static bool restore(Dwarf_Frame *frame, unsigned int number, u64 cfa,
		    const struct frame_state *callee, struct frame_state *caller)
{
	Dwarf_Op room[3], *rule;
	bool is_value;
	size_t length;
	u64 value;

	if (dw.frame_register(frame, number, room, &rule, &length))
		return true;
	/* Some versions of libdw do not know that x86-64 preserves RBX, so keep what has no rule.
	 */
	if (!length) {
		if (frame_get_register(callee, number, &value))
			frame_set_register(caller, number, value);
		return !rule;
	}
	if (!frame_evaluate(callee, rule, length, cfa, &value))
		return true;
	is_value = rule[length - 1].atom == DW_OP_stack_value || rule->atom == DW_OP_regx;
	/* Compilers keep the rule for a register that an epilogue has popped, so it points below.
	 */
	if (is_value || (value < callee->stack_start ? frame_get_register(callee, number, &value) :
						       frame_load(callee, value, &value)))
		frame_set_register(caller, number, value);
	return true;
}

enum frame_step call_frames_step(struct call_frames *frames, u64 offset, struct frame_state *state)
{
	Dwarf_Frame *frame = frame_at(frames, offset);
	struct frame_state callee = *state;
	bool is_signal = false;
	Dwarf_Op *rule;
	size_t length;
	int link;
	u64 cfa;

	if (!frame)
		return STEP_NO_RULE;
	link = dw.frame_info(frame, NULL, NULL, &is_signal);
	if (link < 0 || link >= FRAME_REGISTERS || dw.frame_cfa(frame, &rule, &length) ||
	    !frame_evaluate(&callee, rule, length, 0, &cfa))
		return STEP_FAILED;
	state->known = 0;
	for (int number = 0; number < FRAME_REGISTERS; number++)
		if (!restore(frame, number, cfa, &callee, state) && number == link)
			return STEP_OUTERMOST;
	if (!is_signal || !(state->known & BIT(state->sp)))
		frame_set_register(state, state->sp, cfa);
	if (!frame_get_register(state, link, &state->pc))
		return STEP_FAILED;
	return is_signal ? STEP_INTERRUPTED : STEP_CALLER;
}

#else
int call_frames_check(struct error *err)
{
	return fail(err, "this build has no libdw");
}

static struct call_frames *frames_open(__maybe_unused const struct image *image,
				       __maybe_unused u16 machine)
{
	return NULL;
}

void call_frames_close(__maybe_unused struct call_frames *frames)
{
}

enum return_place call_frames_return_place(__maybe_unused struct call_frames *frames,
					   __maybe_unused u64 offset)
{
	return RETURN_UNKNOWN;
}

enum frame_step call_frames_step(__maybe_unused struct call_frames *frames,
				 __maybe_unused u64 offset,
				 __maybe_unused struct frame_state *state)
{
	return STEP_NO_RULE;
}
#endif

struct call_frames *call_frames_open(const struct image *image, u16 machine, notice_fn *notice)
{
	struct error err;

	if (!call_frames_check(&err))
		return frames_open(image, machine);
	notify(notice, "samples in %s may have the wrong caller: %s", image->name, err.text);
	return NULL;
}
