// SPDX-License-Identifier: MIT
#include "input/registers.h"

#include <stdio.h>
#include <strings.h>

/* Users copy these along with the other registers, so accept them although they are not needed. */
static bool is_unused(const struct source *source, const char *name)
{
	static const char *const unused[] = { "TRCIDR", "TRCAUTHSTATUS", "TRCDEVARCH" };

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
		if (!strncasecmp(name, unused[i], strlen(unused[i])))
			return source_protocol(source)->etm4_packets;
	return false;
}

bool registers_set(struct registers *registers, const char *name, u64 value)
{
	struct source *source = registers->source;
	const struct protocol_info *protocol = source_protocol(source);

	for (const struct protocol_register *reg = protocol->registers; reg->name; reg++) {
		if (!strcasecmp(name, reg->name)) {
			source->regs[reg->index] = value;
			registers->given |= BIT(reg->index);
			return true;
		}
	}
	if (strcasecmp(name, protocol->id_register) != 0)
		return is_unused(source, name);
	source->trace_id = bits(value >> protocol->id_shift, 6, 0);
	return true;
}

void registers_finish(struct registers *registers, notice_fn *notice)
{
	struct source *source = registers->source;
	char assumed[TRACE_REGISTER_COUNT * sizeof(" TRCDEVARCH=0x12345678")];
	const u32 *usual = registers->usual;
	size_t length = 0;

	if (!usual && source->profile == PROFILE_M)
		usual = core_m_registers(source->protocol, true);
	for (const struct protocol_register *reg = source_protocol(source)->registers; reg->name;
	     reg++) {
		if (registers->given & BIT(reg->index))
			continue;
		source->regs[reg->index] = usual ? usual[reg->index] : reg->usual;
		length += snprintf(assumed + length, sizeof(assumed) - length, " %s=0x%x",
				   reg->name, source->regs[reg->index]);
	}
	if (length)
		notify(notice, "%s: assuming a %s's%s", source->name,
		       usual ? "Cortex-M" : "common core", assumed);
	if (source->regs[TRCCONFIGR] & TRCCONFIGR_CID)
		source->tid_field = TID_IN_CONTEXT_ID;
}
