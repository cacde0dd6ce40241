/* SPDX-License-Identifier: MIT */
/*
 * Recognises PLT stubs. Their size and order vary with the linker and with branch protection, so
 * each stub is decoded to find the GOT slot that it jumps through.
 */
#ifndef IMAGE_PLT_STUBS_H
#define IMAGE_PLT_STUBS_H

#include "arch/arch.h"

struct stub_code {
	enum isa isa;
	const u8 *bytes;
	u64 address, size;
	u64 toc; /* PowerPC's TOC pointer */
};

/* @start and @end are offsets into the code. */
struct stub {
	u64 start;
	u64 end;	 /* zero if it extends to the next stub */
	u64 slot;	 /* the address of its GOT slot */
	bool from_thumb; /* starts with T32 code that switches to A32 */
};

/* Each returns whether the code at @at starts to compute the address of a stub's slot. */
typedef bool stub_fn(const struct stub_code *code, u64 at, struct stub *stub);
stub_fn a64_stub_at, a32_stub_at, ppc64_stub_at, x86_64_stub_at;

#endif
