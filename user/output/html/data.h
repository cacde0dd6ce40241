/* SPDX-License-Identifier: MIT */
/* Builds the JSON that the scripts in page/ draw, limited so that a browser opens it quickly. */
#ifndef OUTPUT_HTML_DATA_H
#define OUTPUT_HTML_DATA_H

#include "analysis/results.h"
#include "analysis/stacks/overview.h"
#include "output/disassembly/llvm.h"
#include "output/export/name_table.h"
#include "output/json.h"

#define NOT_LISTED (-1)

struct page_data {
	const struct calls *calls;
	struct llvm *llvm;			   /* or NULL */
	VEC(const struct stack_function *) listed; /* sorted by self cost */
	s64 *numbers; /* each function's index in @listed, or NOT_LISTED */
	struct name_table images;
	u64 origin;	  /* the time that the timeline shows as zero */
	size_t rows_left; /* how many more instructions may be listed */
};

json_t *page_to_json(const struct results *results, const struct overview *overview,
		     struct llvm *llvm);
/* A function's instructions and source. NULL if it has none, or there is no room for them. */
json_t *page_code(struct page_data *data, const struct function *flat);

static inline s64 page_number(const struct page_data *data, const struct stack_function *function)
{
	return function && function->flat ?
		       data->numbers[function->flat - data->calls->functions->list.at] :
		       NOT_LISTED;
}

#endif
