/* SPDX-License-Identifier: MIT */
/* Instructions, calls and samples for each function. */
#ifndef ANALYSIS_PROFILE_FUNCTIONS_H
#define ANALYSIS_PROFILE_FUNCTIONS_H

#include "analysis/profile/binaries.h"
#include "image/symbols.h"

/* The code of a symbol, or code with none that seems to belong together. */
struct function {
	const struct binary *binary;
	const struct symbol *symbol; /* or NULL */
	u64 start, end;		     /* file offsets */
	u64 address;		     /* of @start, as binary_address() gives it */
	u64 runtime;		     /* an address at which @start was mapped */
	u64 instructions, calls;
	u64 cycles; /* only from a profile made in order */
	struct sample_weight samples;
	/* Its parts of the binary's. */
	const struct span *spans;
	const struct link *links;
	const struct hit *hits;
	size_t span_count, link_count, hit_count;
	char label[sizeof("0x") + 16]; /* its address, if it has no symbol */
};

/* All zeros is none. */
struct functions {
	struct table binaries;
	VEC(struct function) list;
	u64 instructions; /* of the whole profile */
	u64 cycles;	  /* likewise */
	bool traced;	  /* otherwise there are no counts of instructions, calls or branches */
	const struct sampled_event *sampled; /* in the profile; NULL if there are no samples */
};

/* Every function that ran or was sampled, hottest first. They point into the images. */
void functions_from_profile(struct functions *functions, const struct profile *profile);
/* All the code of an ELF file, in its order. */
int functions_from_image(struct functions *functions, const struct image *image, struct error *err);
void functions_free(struct functions *functions);

/* Whether @name is one of its names, or an address in it. */
bool function_matches(const struct function *function, const char *name);
/*
 * Keeps only those that match @name. If none of them ran, the list is of such functions in the
 * images that did. It is an error if there are none.
 */
int functions_select(struct functions *functions, const char *name, struct error *err);
/* Says why none of the list matches @name. */
int functions_fail_unseen(const struct functions *functions, const char *name, struct error *err);

/* A function with no counts yet. @symbol may be NULL. */
struct function function_make(const struct binary *binary, const struct symbol *symbol, u64 start,
			      u64 runtime);
const char *function_name(const struct function *function);

static inline bool function_is_named(const struct function *function)
{
	return function->symbol && !symbol_is_anonymous(function->symbol);
}

/* Samples may fall in an image that was not found, or in a dump of unknown code. */
static inline bool function_has_code(const struct function *function)
{
	return function->binary->isa_known &&
	       image_holds(function->binary->image, function->start, 1);
}

#endif
