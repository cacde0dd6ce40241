/* SPDX-License-Identifier: MIT */
/* Uses an image's unwind tables (DWARF CFI) to find a function's caller. */
#ifndef IMAGE_CALL_FRAMES_H
#define IMAGE_CALL_FRAMES_H

#include "image/frame_state.h"
#include "image/image.h"

/* Pointer authentication signs an AArch64 return address in the bits above these. */
#define USER_ADDRESS_MASK (BIT(48) - 1)

enum frame_step {
	STEP_CALLER,	  /* the state is now the caller's, at a return address */
	STEP_INTERRUPTED, /* it is now that of the code that a signal interrupted */
	STEP_OUTERMOST,
	STEP_NO_RULE,
	STEP_FAILED, /* the rule needs a register or memory that is not known */
};

/* Where a function has its return address. */
enum return_place {
	RETURN_UNKNOWN,
	RETURN_IN_LINK,		   /* it is still in the link register */
	RETURN_IN_LINK_WITH_FRAME, /* and the function has made its stack frame */
	RETURN_SAVED,
};

/* Whether this build can read unwind tables, on this machine. */
int call_frames_check(struct error *err);
/* Returns NULL unless @image is ELF for @machine, and libdw can be loaded. */
struct call_frames *call_frames_open(const struct image *image, u16 machine, notice_fn *notice);
/* These accept a NULL @frames. */
void call_frames_close(struct call_frames *frames);
enum return_place call_frames_return_place(struct call_frames *frames, u64 offset);
/* Unwinds @state, which is at @offset, by one frame. */
enum frame_step call_frames_step(struct call_frames *frames, u64 offset, struct frame_state *state);

#endif
