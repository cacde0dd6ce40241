// SPDX-License-Identifier: MIT
#include "analysis/leaf_callers.h"

#include <elf.h>

#include "image/call_frames.h"
#include "image/elf.h"

struct image_frames {
	const struct image *image;
	bool sought;
	struct call_frames *frames;
};

/* What to change in a chain, by the indices of its callers. */
struct correction {
	size_t missing, surplus;
};

static u16 machine_of(const struct image *image)
{
	const struct elf_layout *layout =
		image->data && !image->generated ? image_layout(image, ERROR_IGNORED) : NULL;

	return layout ? layout->machine : EM_NONE;
}

static enum return_place return_place(struct leaf_callers *callers, const struct input *input,
				      const struct mapping *mapping, u64 pc)
{
	const struct image *image = mapping->image;
	struct image_frames *known;

	if (!callers->images.entry_size)
		callers->images = TABLE(struct image_frames, image);
	known = table_get(&callers->images, &image);
	if (!known->sought)
		known->frames = call_frames_open(image, machine_of(image), input->options->notice);
	known->sought = true;
	return call_frames_return_place(known->frames, mapping_offset(mapping, pc));
}

static struct correction correction_of(struct leaf_callers *callers, const struct input *input,
				       const struct sample *sample, u64 link)
{
	struct correction correction = { SIZE_MAX, SIZE_MAX };
	const struct mapping *mapping;
	enum return_place place;
	u64 pc = sample->address;
	size_t user = 0;
	u16 machine;

	if (!link && !sample->caller_count)
		return correction;
	/* Only user space's part of the chain is corrected. */
	while (pc & BIT(63) && user < sample->caller_count)
		pc = sample->callers[user++] - 1;
	mapping = space_find(sample->view.user, pc, NULL);
	machine = mapping ? machine_of(mapping->image) : EM_NONE;
	if (machine == EM_PPC64) {
		/* The kernel gives the link register, and then the slot where it is to be saved. */
		place = return_place(callers, input, mapping, pc);
		if (place == RETURN_SAVED || place == RETURN_IN_LINK_WITH_FRAME)
			correction.surplus = user + (place != RETURN_SAVED);
	} else if (machine == EM_AARCH64 && link &&
		   (user == sample->caller_count || link != sample->callers[user])) {
		place = return_place(callers, input, mapping, pc);
		if (place == RETURN_IN_LINK || place == RETURN_IN_LINK_WITH_FRAME)
			correction.missing = user;
	}
	return correction;
}

const call_chain *leaf_callers_correct(struct leaf_callers *callers, const struct input *input,
				       const struct sample *sample)
{
	u64 link = sample->link & USER_ADDRESS_MASK;
	struct correction correction = correction_of(callers, input, sample, link);

	callers->chain.count = 0;
	for (size_t i = 0; i <= sample->caller_count; i++) {
		if (i == correction.missing)
			vec_push(&callers->chain, link);
		if (i < sample->caller_count && i != correction.surplus && sample->callers[i])
			vec_push(&callers->chain, sample->callers[i]);
	}
	return &callers->chain;
}

void leaf_callers_free(struct leaf_callers *callers)
{
	struct image_frames *known;

	table_for_each(known, &callers->images)
		call_frames_close(known->frames);
	table_clear(&callers->images);
	vec_free(&callers->chain);
}
