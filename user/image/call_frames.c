// SPDX-License-Identifier: MIT
#include "image/call_frames.h"

#if HAVE_LIBDW
#include "image/elf.h"
#include "image/libdw.h"

#define DWARF_LINK_REGISTER 30

struct call_frames {
	const struct elf_layout *layout;
	Elf *elf;
	Dwarf_CFI *cfi;
};

struct call_frames *call_frames_open(const struct image *image, notice_fn *notice)
{
	struct call_frames *frames = xnew(struct call_frames);
	struct error err;

	frames->layout = image_layout(image, &err);
	if (frames->layout && frames->layout->machine == EM_AARCH64)
		frames->elf = image_open_elf(image);
	if (frames->elf && libdw_load(&err))
		notify(notice, "the leaf functions of %s lack their callers: %s", image->name,
		       err.text);
	else if (frames->elf)
		frames->cfi = dw.getcfi_elf(frames->elf);
	if (frames->cfi)
		return frames;
	call_frames_close(frames);
	return NULL;
}

void call_frames_close(struct call_frames *frames)
{
	if (!frames)
		return;
	if (frames->cfi)
		dw.cfi_end(frames->cfi);
	elf_end(frames->elf);
	free(frames);
}

bool call_frames_return_by_link(struct call_frames *frames, u64 offset)
{
	Dwarf_Op room[3], *rule;
	Dwarf_Frame *frame;
	size_t length;
	bool unchanged;
	u64 address;

	if (!frames || !elf_layout_address(frames->layout, offset, &address) ||
	    dw.cfi_addrframe(frames->cfi, address, &frame))
		return false;
	/* libdw gives no rule at all for a register that keeps its value. */
	unchanged = !dw.frame_register(frame, DWARF_LINK_REGISTER, room, &rule, &length) && !rule;
	free(frame);
	return unchanged;
}

#else
struct call_frames *call_frames_open(const struct image *image, notice_fn *notice)
{
	notify(notice, "the leaf functions of %s lack their callers: this build has no libdw",
	       image->name);
	return NULL;
}

void call_frames_close(__maybe_unused struct call_frames *frames)
{
}

bool call_frames_return_by_link(__maybe_unused struct call_frames *frames,
				__maybe_unused u64 offset)
{
	return false;
}
#endif
