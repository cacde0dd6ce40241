// SPDX-License-Identifier: MIT
#include "capture/recorder/sites.h"

#include "arch/arch.h"
#include "capture/recorder/watch_shared.h"
#include "image/elf.h"
#include "image/symbols.h"
#include "target/maps.h"

#define INSN_SIZE 4
/* Each probe takes the kernel milliseconds to remove. */
#define TAIL_CALLEES_MAX 16
#define RETURN_SITES_MAX 64

struct exit_search {
	const struct image *image;
	site_list *sites;
	/* The timed function, and then the functions that it reaches by tail calls. */
	VEC(struct extent) functions;
	u32 roles; /* of all the exits */
	bool has_unprobed_callee;
};

/* Returns whether the exits of the function at @target will be probed. */
static bool follow_tail_call(struct exit_search *search, u64 target)
{
	const struct symbol *callee = symbols_find(search->image, target);

	vec_for_each(function, &search->functions)
		if (function->start <= target && target < function->end)
			return true;
	/* A probe in a library function such as free() would slow down every process. */
	if (!callee || callee->end > search->image->size || strstr(symbol_name(callee), "@plt") ||
	    search->functions.count > TAIL_CALLEES_MAX) {
		search->has_unprobed_callee = true;
		return false;
	}
	vec_push(&search->functions, (struct extent){ callee->start, callee->end });
	return true;
}

/* Direct branches are PC-relative, so file offsets can stand in for addresses. */
static bool decode_at(const struct image *image, u64 offset, u64 end, struct insn *insn)
{
	return insn_decode(ISA_A64, image->data + offset, end - offset, offset, insn) &&
	       insn->kind != INSN_NONE && symbols_content(image, offset, &end) != CONTENT_DATA;
}

/* An indirect jump may be a tail call or a switch statement. */
static u32 roles_at(struct exit_search *search, u64 offset, u64 end)
{
	struct insn insn;

	if (!decode_at(search->image, offset, end, &insn))
		return 0;
	if (insn.kind != INSN_JUMP)
		return insn.kind == INSN_RETURN ? SITE_LEAVES : 0;
	if (insn.indirect || !follow_tail_call(search, insn.target))
		return SITE_MAY_LEAVE;
	vec_for_each(function, &search->functions)
		if (function->start == insn.target)
			return SITE_CONTINUES;
	return 0;
}

/* A tail call keeps the stack pointer and the return address, so the callee ends the call. */
static void add_exits(struct exit_search *search)
{
	size_t entry = search->sites->count - 1;

	for (size_t i = 0; i < search->functions.count; i++) {
		struct extent function = search->functions.at[i];

		for (u64 offset = function.start; offset < function.end; offset += INSN_SIZE) {
			struct site site = { offset, roles_at(search, offset, function.end) };

			if (i && offset == function.start)
				site.roles |= SITE_CALLEE_ENTRY;
			if (offset == search->sites->at[entry].offset)
				search->sites->at[entry].roles |= site.roles;
			else if (site.roles)
				vec_push(search->sites, site);
			search->roles |= site.roles;
		}
	}
}

/* When a tail callee's exits are not probed, the call is seen to end where its caller resumes. */
static void add_return_sites(struct exit_search *search, const struct elf_layout *layout)
{
	size_t limit = search->sites->count + RETURN_SITES_MAX;
	struct insn insn;

	vec_for_each(code, &layout->code) {
		u64 end = code->offset + code->size;

		for (u64 at = code->offset; at + INSN_SIZE < end && search->sites->count < limit;
		     at += INSN_SIZE)
			if (decode_at(search->image, at, end, &insn) && insn.kind == INSN_CALL &&
			    !insn.indirect && insn.target == search->functions.at->start)
				vec_push(search->sites,
					 (struct site){ at + INSN_SIZE, SITE_RETURNED });
	}
}

static int add_timed_sites(struct exit_search *search, const struct elf_layout *layout,
			   notice_fn *notice, struct error *err)
{
	add_exits(search);
	if (!(search->roles & (SITE_LEAVES | SITE_MAY_LEAVE)))
		return fail(err, "it never returns, so it has no duration: leave out the limit");
	if (search->roles & SITE_MAY_LEAVE)
		add_return_sites(search, layout);
	if (search->has_unprobed_callee)
		notify(notice,
		       "%s can end in a tail call to a library, whose time counts only when it is called directly from its own file",
		       symbol_name(symbols_find(search->image, search->functions.at->start)));
	return 0;
}

int sites_find(site_list *sites, const struct image *image, u64 start, u64 end, bool timed,
	       notice_fn *notice, struct error *err)
{
	struct exit_search search = { .image = image, .sites = sites };
	const struct elf_layout *layout = image_layout(image, err);
	int ret = 0;

	vec_push(sites, (struct site){ start, SITE_ENTRY });
	vec_push(&search.functions, (struct extent){ start, end });
	if (!layout || layout->machine != EM_AARCH64)
		ret = fail(err, "%s is not AArch64 code, and only AArch64 code can be probed",
			   image->name);
	else if (end > image->size)
		ret = fail(err, "%s is truncated", image->name);
	else if (timed)
		ret = add_timed_sites(&search, layout, notice, err);
	vec_free(&search.functions);
	return ret;
}
