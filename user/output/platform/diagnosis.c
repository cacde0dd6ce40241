// SPDX-License-Identifier: MIT
#include "output/platform/diagnosis.h"

#if HAVE_JANSSON
#include "output/json.h"
#endif

static const char *const verdicts[] = {
	[VERDICT_OK] = "ok",
	[VERDICT_WARN] = "warn",
	[VERDICT_FAIL] = "fail",
};

void diagnosis_write_text(FILE *out, const struct diagnosis *diagnosis)
{
	vec_for_each(check, &diagnosis->checks) {
		fprintf(out, "%-5s %-12s %s\n", verdicts[check->verdict], check->name,
			check->finding);
		if (check->remedy)
			fprintf(out, "%-18s -> %s\n", "", check->remedy);
	}
	if (diagnosis->backend)
		fprintf(out, "\nCapture works here, with the %s backend.\n", diagnosis->backend);
	else
		fputs("\nCapture does not work here.\n", out);
}

#if HAVE_JANSSON
void diagnosis_write_json(FILE *out, const struct diagnosis *diagnosis)
{
	struct json_stream stream = { .out = out };

	json_stream_open(&stream,
			 JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
				     { "backend", json_text(diagnosis->backend) }),
			 "checks");
	vec_for_each(check, &diagnosis->checks)
		json_stream_add(&stream,
				JSON_OBJECT({ "name", json_text(check->name) },
					    { "status", json_text(verdicts[check->verdict]) },
					    { "finding", json_text(check->finding) },
					    { "remedy", json_text(check->remedy) }));
	json_stream_close(&stream);
}
#endif
