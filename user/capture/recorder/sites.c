// SPDX-License-Identifier: MIT
#include "capture/recorder/sites.h"

#include "arch/arch.h"
#include "capture/recorder/watch_shared.h"
#include "image/elf.h"
#include "image/symbols.h"

#define INSN_SIZE 4

static bool is_aarch64(const struct image *image)
{
	struct elf_layout layout;
	struct error ignored;
	bool is = !elf_layout_read(&layout, image, &ignored) && layout.machine == EM_AARCH64;

	elf_layout_free(&layout);
	return is;
}

/*
 * An indirect jump may be a tail call or a switch statement. Direct branches are PC-relative, so
 * file offsets can stand in for addresses.
 */
static u32 roles_of(const struct insn *insn, u64 start, u64 end)
{
	if (insn->kind == INSN_RETURN)
		return SITE_LEAVES;
	if (insn->kind != INSN_JUMP)
		return 0;
	if (insn->indirect)
		return SITE_MAY_LEAVE;
	if (insn->target >= start && insn->target < end)
		return insn->target == start ? SITE_LOOPS : 0;
	return insn->conditional ? SITE_MAY_LEAVE : SITE_LEAVES;
}

static u32 roles_at(const struct image *image, u64 offset, u64 start, u64 end)
{
	struct insn insn;
	u64 content_end;

	if (symbols_content(image, offset, &content_end) == CONTENT_DATA ||
	    !insn_decode(ISA_A64, image->data + offset, end - offset, offset, &insn))
		return 0;
	return roles_of(&insn, start, end);
}

static int add_exits(site_list *sites, const struct image *image, u64 start, u64 end,
		     struct error *err)
{
	u32 first = roles_at(image, start, start, end), all = first;

	if (first & SITE_LEAVES)
		return fail(err, "it is a single branch: name the function that does the work");
	vec_last(sites)->roles |= first;
	for (u64 offset = start + INSN_SIZE; offset < end; offset += INSN_SIZE) {
		struct site site = { offset, roles_at(image, offset, start, end) };

		if (site.roles)
			vec_push(sites, site);
		all |= site.roles;
	}
	if (!(all & (SITE_LEAVES | SITE_MAY_LEAVE)))
		return fail(err, "it never returns, so it has no duration: leave out the limit");
	return 0;
}

int sites_find(site_list *sites, const struct image *image, u64 start, u64 end, bool timed,
	       struct error *err)
{
	if (!is_aarch64(image))
		return fail(err, "%s is not AArch64 code, and only AArch64 code can be probed",
			    image->name);
	if (end > image->size)
		return fail(err, "%s is truncated", image->name);
	vec_push(sites, (struct site){ start, SITE_ENTRY });
	return timed ? add_exits(sites, image, start, end, err) : 0;
}
