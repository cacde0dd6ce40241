// SPDX-License-Identifier: MIT
/* Writes a self-contained HTML report. */
#include "output/export/export.h"

#if HAVE_JANSSON
#include "base/embed.h"
#include "output/disassembly/insn_text.h"
#include "output/html/data.h"

#define FILE_OF(name) EMBEDDED("user/output/html/page/" name)

/* clang-format off */
EMBED(page_style, FILE_OF("page.css"));
EMBED(page_body, FILE_OF("body.html"));
EMBED(page_script, FILE_OF("common.js") FILE_OF("address.js") FILE_OF("summary.js")
		   FILE_OF("trigger.js") FILE_OF("flame.js") FILE_OF("lane.js")
		   FILE_OF("timeline.js") FILE_OF("table.js") FILE_OF("code.js") FILE_OF("main.js"));
/* clang-format on */

/* Escapes "<", which JSON has only in strings, so that the data cannot end its <script>. */
static void write_data(FILE *out, const json_t *data)
{
	char *text __free(memory) = allocated(json_dumps(data, JSON_COMPACT));

	for (char *rest = text; rest;) {
		fputs(strsep(&rest, "<"), out);
		if (rest)
			fputs("\\u003c", out);
	}
}

static void write_page(FILE *out, json_t *data)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>tracetool</title>\n<style>\n%s</style>\n</head>\n<body>\n%s"
		"<script id=\"data\" type=\"application/json\">",
		page_style, page_body);
	write_data(out, data);
	fprintf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", page_script);
	json_decref(data);
}

static void begin_sources(struct page_sources *sources, struct results *results)
{
	const struct trigger *trigger = &results->pass.input->trigger;

	overview_begin(&sources->overview, &results->stacks);
	closeups_begin(&sources->closeups, &results->stacks);
	breakdowns_init(&sources->breakdowns);
	if (!trigger->kind || selection_narrows(&results->pass.selection))
		return;
	crash_attach(&sources->crash, &results->pass, &results->stacks, &sources->breakdowns);
}

static void finish_sources(struct page_sources *sources)
{
	overview_finish(&sources->overview);
	closeups_finish(&sources->closeups);
	if (sources->crash.trigger)
		crash_finish(&sources->crash);
}

static void free_sources(struct page_sources *sources)
{
	overview_free(&sources->overview);
	closeups_free(&sources->closeups);
	crash_free(&sources->crash);
	breakdowns_free(&sources->breakdowns);
}

int html_export(struct export_job *job, struct error *err)
{
	struct page_sources sources = { 0 };
	int ret;

	begin_sources(&sources, job->results);
	ret = results_read(job->results, RESULTS_CALLS, err) ?: results_have_profile(job->results);
	if (ret > 0) {
		struct llvm *llvm = insn_text_open(job->notice);

		finish_sources(&sources);
		write_page(job->out, page_to_json(job->results, &sources, llvm));
		llvm_close(llvm);
	}
	free_sources(&sources);
	return ret;
}

#else

int html_export(struct export_job *job __maybe_unused, struct error *err)
{
	return fail_unbuilt(err, "HTML output", "libjansson-dev");
}

#endif
