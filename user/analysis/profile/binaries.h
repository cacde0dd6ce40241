/* SPDX-License-Identifier: MIT */
/*
 * A profile by image and file offset, so that it no longer matters in how many processes, or at
 * what addresses, an image ran.
 */
#ifndef ANALYSIS_PROFILE_BINARIES_H
#define ANALYSIS_PROFILE_BINARIES_H

#include "analysis/profile/profile.h"
#include "image/elf.h"

#define NO_OFFSET UINT64_MAX

/* Consecutive instructions that ran. A span holds no start or end of a function inside it. */
struct span {
	u64 start, end;
	u64 runtime; /* an address at which @start ran */
	u64 instructions, executed;
	u64 taken; /* how often its last instruction left it; zero unless that is a branch or SVC */
	u64 cycles; /* reported at its last instruction */
	u64 jump;   /* where that leads if it is a direct jump, or NO_OFFSET */
	enum isa isa;
};

/* An indirect branch and one of its targets. */
struct link {
	u64 from;
	const struct binary *to_binary; /* NULL if nothing was mapped there */
	u64 to, to_runtime;
	u64 count;
	enum insn_kind kind;
};

/* The samples at one place, which may be inside an instruction where those vary in size. */
struct hit {
	u64 offset, runtime;
	struct sample_weight samples;
};

struct binary {
	const struct image *image;
	size_t index;		  /* orders binaries in the same way in every run */
	struct elf_layout layout; /* empty unless it is ELF */
	enum isa isa;		  /* for code of which nothing says otherwise */
	bool isa_known;		  /* samples alone do not tell */
	VEC(struct span) spans;	  /* by start */
	VEC(struct link) links;	  /* by branch, then most frequent first */
	VEC(struct hit) hits;	  /* by offset */
	VEC(u64) entries;	  /* sorted: where code with no symbol was entered as a function */
};

/* A place in the code, as the user is shown it. */
struct location {
	u64 address;
	const struct image *image; /* or NULL */
	const char *name;	   /* of the symbol there, or NULL */
	u64 within;		   /* bytes from the start of that */
};

/* @binaries is a table of struct binary, which these two set up. */
void binaries_from_profile(struct table *binaries, const struct profile *profile);
/* An ELF file that did not run. NULL on failure. */
struct binary *binaries_from_image(struct table *binaries, const struct image *image,
				   struct error *err);
/* Finds that of @image, or adds one in which nothing ran. */
struct binary *binaries_get(struct table *binaries, const struct image *image);
void binaries_free(struct table *binaries);

bool binary_is_entry(const struct binary *binary, u64 offset);
/* The link address of @offset, as objdump shows it; or @runtime if the image has none. */
u64 binary_address(const struct binary *binary, u64 offset, u64 runtime);
/* @binary may be NULL, and @offset NO_OFFSET. */
struct location binary_locate(const struct binary *binary, u64 offset, u64 runtime);

#endif
