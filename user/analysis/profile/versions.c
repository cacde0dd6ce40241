// SPDX-License-Identifier: MIT
#include "analysis/profile/versions.h"

/* This is Boyer and Moore's majority vote. */
static void vote(struct instruction_version *version, const u8 *code, size_t size, u64 executed)
{
	if (!version->code || !memcmp(version->code, code, size)) {
		version->code = code;
		version->lead += executed;
		return;
	}
	version->changed = true;
	if (executed > version->lead)
		version->code = code;
	version->lead = max(executed, version->lead) - min(executed, version->lead);
}

void code_versions_add(struct code_versions *versions, const struct range_count *range)
{
	u64 offset = mapping_offset(range->mapping, range->start);
	size_t size = 0;
	const u8 *code = mapping_code(range->mapping, range->start, &size);

	if (!versions->instructions.entry_size)
		versions->instructions = TABLE(struct instruction_version, offset);
	size = min(size, range->end - range->start);
	for (size_t at = 0, length; code && at + sizeof(u16) <= size; at += length) {
		length = insn_size(range->isa, code + at);
		if (!length || length > size - at)
			break;
		vote(table_get(&versions->instructions, &(u64){ offset + at }), code + at, length,
		     range->executed);
	}
}

const struct instruction_version *code_versions_find(const struct code_versions *versions,
						     u64 offset)
{
	return table_find(&versions->instructions, &offset);
}

void code_versions_free(struct code_versions *versions)
{
	table_clear(&versions->instructions);
}
