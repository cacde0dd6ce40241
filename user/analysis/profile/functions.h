/* SPDX-License-Identifier: MIT */
/* Instructions, calls and samples for each function. */
#ifndef ANALYSIS_PROFILE_FUNCTIONS_H
#define ANALYSIS_PROFILE_FUNCTIONS_H

#include "analysis/profile/binaries.h"
#include "image/symbols.h"

/* The code of one symbol, or a region without symbols that appears to be one function. */
struct function {
	const struct binary *binary;
	const struct symbol *symbol; /* or NULL */
	u64 start, end;		     /* file offsets */
	u64 address;		     /* of @start, as binary_address() gives it */
	u64 runtime;		     /* an address at which @start was mapped */
	u64 instructions, calls;
	u64 sampled_instructions; /* in the ranges between branch records */
	u64 cycles;		  /* only from a profile made in order */
	struct sample_weight samples;
	/* Slices of the binary's arrays. */
	const struct span *spans;
	const struct link *links;
	const struct hit *hits;
	size_t span_count, link_count, hit_count;
	char label[sizeof("0x") + 16]; /* its address, if it has no symbol */
};

/* A zeroed struct is an empty list. */
struct functions {
	struct table binaries;
	VEC(struct function) list;
	u64 instructions; /* of the whole profile */
	u64 cycles;	  /* also of the whole profile */
	bool traced;	  /* otherwise there are no counts of instructions, calls or branches */
	const struct sampled_event *sampled; /* in the profile; NULL if there are no samples */
	const struct operations *operations; /* likewise; NULL unless the samples have them */
	struct branch_summary branches; /* if it has records, the spans and links are from those */
};

/* Every function that ran or was sampled, hottest first. They point into the images. */
void functions_from_profile(struct functions *functions, const struct profile *profile);
/* Lists every function of an ELF file, in file order. */
int functions_from_image(struct functions *functions, const struct image *image, struct error *err);
void functions_free(struct functions *functions);

/* Whether @name is one of the function's names, or an address inside it. */
bool function_matches(const struct function *function, const char *name);
/*
 * Keeps only the functions that match @name. If none ran, it lists the matching symbols of the
 * images that did run. Fails if there are none of those either.
 */
int functions_select(struct functions *functions, const char *name, struct error *err);
/* Fails with an error that says whether @name did not run or does not exist. */
int functions_fail_unseen(const struct functions *functions, const char *name, bool is_part,
			  struct error *err);

/* Returns a function with no counts yet. @symbol may be NULL. */
struct function function_make(const struct binary *binary, const struct symbol *symbol, u64 start,
			      u64 runtime);
/* For a view that shows the image beside it. A function with no name is called by its address. */
const char *function_name(const struct function *function);
/* For any other view: the address then follows the name of @image_path. The caller frees it. */
char *function_title(const struct function *function, const char *image_path);

/* Samples may fall in an image that was not found, or whose instruction set is unknown. */
static inline bool function_has_code(const struct function *function)
{
	return function->binary->isa_known &&
	       image_holds(function->binary->image, function->start, 1);
}

#endif
