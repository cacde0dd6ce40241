// SPDX-License-Identifier: MIT
#include "output/html/html.h"

#if HAVE_JANSSON
#include "base/embed.h"
#include "output/html/data.h"

#define FILE_OF(name) EMBEDDED("user/output/html/page/" name)

/* clang-format off */
EMBED(page_style, FILE_OF("page.css"));
EMBED(page_body, FILE_OF("body.html"));
EMBED(page_script, FILE_OF("common.js") FILE_OF("summary.js") FILE_OF("flame.js")
		   FILE_OF("timeline.js") FILE_OF("table.js") FILE_OF("code.js") FILE_OF("main.js"));
/* clang-format on */

/* Escapes "<", which JSON has only in strings, so that the data cannot end its <script>. */
static int write_data(const char *text, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '<')
			fputs_unlocked("\\u003c", out);
		else
			fputc_unlocked(text[i], out);
	}
	return 0;
}

void html_write(FILE *out, const struct page *page)
{
	json_t *data = page_to_json(page);

	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>tracetool</title>\n<style>\n%s</style>\n</head>\n<body>\n%s"
		"<script id=\"data\" type=\"application/json\">",
		page_style, page_body);
	json_dump_callback(data, write_data, out, JSON_COMPACT);
	fprintf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
	json_decref(data);
}
#endif
