/* SPDX-License-Identifier: MIT */
/*
 * What PLT stubs look like. Their size and order vary with the linker and with branch protection,
 * so each is read to find the slot that it jumps through.
 */
#ifndef IMAGE_PLT_STUBS_H
#define IMAGE_PLT_STUBS_H

#include "arch/arch.h"

struct stub_code {
	enum isa isa;
	const u8 *bytes;
	u64 address, size;
	u64 toc; /* PowerPC's */
};

/* Places are offsets into the code. */
struct stub {
	u64 start;
	u64 end;	 /* zero if it goes on to the next */
	u64 slot;	 /* its address */
	bool from_thumb; /* it begins with a word of T32, which changes to A32 */
};

/* Each says whether a stub begins to form its slot's address at @at. */
typedef bool stub_fn(const struct stub_code *code, u64 at, struct stub *stub);
stub_fn a64_stub_at, a32_stub_at, ppc64_stub_at, x86_64_stub_at;

#endif
