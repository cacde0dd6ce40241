// SPDX-License-Identifier: MIT
#include "capture/recorder/kernel_sites.h"

#include <errno.h>

#include "capture/images/kernel_code.h"
#include "capture/recorder/watch_shared.h"
#include "target/kernel_symbols.h"

#define A64_RET 0xd65f03c0
/* A function ends at the next symbol, which may be far away if it is the last of a module. */
#define FUNCTION_SIZE_MAX (256 * KIB)

/*
 * Only the plain RET is looked for. The next function's ftrace pointer comes before its symbol, and
 * must not be taken for some other branch and overwritten.
 */
int kernel_sites_find(site_list *sites, u64 start, u64 end, bool timed, struct error *err)
{
	size_t size = min(end - start, FUNCTION_SIZE_MAX);
	u8 *code __free(memory) = NULL;

	vec_push(sites, (struct site){ start, SITE_ENTRY });
	if (!timed)
		return 0;
	code = xcalloc(1, size);
	if (kernel_code_read(start, code, size, err))
		return -1;
	for (size_t at = sizeof(u32); at + sizeof(u32) <= size; at += sizeof(u32))
		if (load_le32(code + at) == A64_RET)
			vec_push(sites, (struct site){ start + at, SITE_LEAVES });
	if (sites->count == 1)
		return fail(err, "it has no return to probe, so no duration: leave out the limit");
	return 0;
}

static u64 address_of(const struct kernel_symbols *symbols, const char *name)
{
	vec_for_each(symbol, &symbols->all)
		if (!symbol->module && !strcmp(symbol->name, name))
			return symbol->address;
	return 0;
}

static const char *forbidden_section(u64 address)
{
	static const struct {
		const char *start, *end, *reason;
	} sections[] = {
		{ "_sinittext", "_einittext", "it is __init code, which was freed after boot" },
		{ "__entry_text_start", "__entry_text_end", "it is exception entry code" },
		{ "__irqentry_text_start", "__irqentry_text_end", "it is interrupt entry code" },
		{ "__noinstr_text_start", "__noinstr_text_end", "it is marked noinstr" },
		{ "__kprobes_text_start", "__kprobes_text_end", "it is marked __kprobes" },
	};
	struct kernel_symbols symbols;
	const char *reason = NULL;

	kernel_symbols_read(&symbols, ERROR_IGNORED);
	for (size_t i = 0; i < ARRAY_SIZE(sections) && !reason; i++) {
		u64 start = address_of(&symbols, sections[i].start);

		if (start && start <= address && address < address_of(&symbols, sections[i].end))
			reason = sections[i].reason;
	}
	kernel_symbols_free(&symbols);
	return reason;
}

/* Linux gives EINVAL whatever the reason. */
int kernel_sites_explain(u64 address, struct error *err)
{
	const char *reason = forbidden_section(address);

	if (!reason && err->code == EINVAL)
		reason =
			"it is marked notrace or NOKPROBE_SYMBOL, or begins with an instruction that cannot be stepped";
	if (reason)
		error_format(err, "Linux allows no kprobe there: %s; name a caller or a callee",
			     reason);
	return -1;
}
