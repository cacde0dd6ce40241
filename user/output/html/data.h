/* SPDX-License-Identifier: MIT */
/* What the page's scripts in page/ draw, summarised to a size that a browser opens at once. */
#ifndef OUTPUT_HTML_DATA_H
#define OUTPUT_HTML_DATA_H

#include "output/export/lexicon.h"
#include "output/html/html.h"
#include "output/json.h"

#define NOT_LISTED (-1)

struct page_data {
	const struct page *page;
	VEC(const struct routine *) listed; /* by their own cost */
	s64 *numbers;			    /* each function's place among those, or NOT_LISTED */
	struct lexicon images;
	u64 origin;	  /* of time */
	size_t rows_left; /* for listings */
};

json_t *page_to_json(const struct page *page);
/* A function's instructions and source. NULL if it has none, or there is no room for them. */
json_t *page_code(struct page_data *data, const struct function *function);

static inline s64 page_number(const struct page_data *data, const struct routine *routine)
{
	return routine && routine->function ?
		       data->numbers[routine_index(data->page->calls, routine)] :
		       NOT_LISTED;
}

#endif
