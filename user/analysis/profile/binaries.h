/* SPDX-License-Identifier: MIT */
/*
 * Regroups a profile by image and file offset, which merges the counts of an image across processes
 * and load addresses.
 */
#ifndef ANALYSIS_PROFILE_BINARIES_H
#define ANALYSIS_PROFILE_BINARIES_H

#include "analysis/location.h"
#include "analysis/profile/versions.h"
#include "image/elf.h"

#define NO_OFFSET UINT64_MAX

/* Consecutive instructions that ran. A span never crosses a function boundary. */
struct span {
	u64 start, end;
	u64 runtime; /* an address at which @start ran */
	u64 instructions, executed;
	u64 taken;  /* how often its last instruction was taken, if that is a branch or SVC */
	u64 cycles; /* reported at its last instruction */
	u64 jump;   /* the target if it ends in a direct jump, or NO_OFFSET */
	enum isa isa;
};

/* A branch and one of its targets, as in a struct edge_count. */
struct link {
	u64 from;
	const struct binary *to_binary; /* NULL if nothing was mapped there */
	u64 to, to_runtime;
	u64 count;
	enum insn_kind kind;
	struct branch_outcomes outcomes;
};

/* The samples at one offset, which may be inside a variable-length instruction. */
struct hit {
	u64 offset, runtime;
	struct sample_weight samples;
};

struct binary {
	const struct image *image;
	size_t index;		  /* gives binaries a reproducible order */
	struct elf_layout layout; /* empty unless it is ELF */
	enum isa isa;		  /* the default, where neither trace nor symbols give one */
	bool isa_known;		  /* samples do not reveal the instruction set */
	VEC(struct span) spans;	  /* by start */
	VEC(struct link) links;	  /* by branch, then most frequent first */
	VEC(struct hit) hits;	  /* by offset */
	VEC(u64) entries;	  /* sorted offsets of function entries in code with no symbol */
	struct code_versions versions;
};

/* Initialises @binaries, a table of struct binary. */
void binaries_from_profile(struct table *binaries, const struct profile *profile);
/* Returns the binary for @image, adding an empty one if there is none. */
struct binary *binaries_get(struct table *binaries, const struct image *image);
void binaries_free(struct table *binaries);

bool binary_is_entry(const struct binary *binary, u64 offset);
/* The link address of @offset, as objdump shows it; or @runtime if the image has none. */
u64 binary_address(const struct binary *binary, u64 offset, u64 runtime);
/* @binary may be NULL, and @offset NO_OFFSET. */
struct location binary_locate(const struct binary *binary, u64 offset, u64 runtime);

#endif
