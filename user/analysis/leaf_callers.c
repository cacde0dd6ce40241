// SPDX-License-Identifier: MIT
#include "analysis/leaf_callers.h"

#include <elf.h>

#include "image/call_frames.h"

struct image_frames {
	const struct image *image;
	bool sought;
	struct call_frames *frames;
};

static bool returns_by_link(struct leaf_callers *callers, const struct input *input,
			    const struct mapping *mapping, u64 pc)
{
	struct image_frames *known;

	if (!callers->images.entry_size)
		callers->images = TABLE(struct image_frames, image);
	known = table_get(&callers->images, &mapping->image);
	if (!known->sought)
		known->frames =
			call_frames_open(mapping->image, EM_AARCH64, input->options->notice);
	known->sought = true;
	return call_frames_return_by_link(known->frames, mapping_offset(mapping, pc));
}

struct skipped_caller leaf_callers_find(struct leaf_callers *callers, const struct input *input,
					const struct sample *sample)
{
	u64 pc = sample->address, link = sample->link & USER_ADDRESS_MASK;
	const struct mapping *mapping;
	size_t index = 0;

	if (!link)
		return (struct skipped_caller){ 0 };
	/* The link register is user space's, so pass over the kernel's part of the chain. */
	while (pc & BIT(63) && index < sample->caller_count)
		pc = sample->callers[index++] - 1;
	mapping = space_find(sample->view.user, pc, NULL);
	if (!mapping || (index < sample->caller_count && link == sample->callers[index]) ||
	    !returns_by_link(callers, input, mapping, pc))
		return (struct skipped_caller){ 0 };
	return (struct skipped_caller){ link, index };
}

void leaf_callers_free(struct leaf_callers *callers)
{
	struct image_frames *known;

	table_for_each(known, &callers->images)
		call_frames_close(known->frames);
	table_clear(&callers->images);
}
