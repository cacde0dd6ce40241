// SPDX-License-Identifier: MIT
#include "cli/commands.h"
#include "output/diagnosis.h"

#define OPTION_JSON 256

static int examine(bool json, bool *works, struct error *err)
{
	struct diagnosis diagnosis;

	if (json && !HAVE_JANSSON)
		return fail_unbuilt(err, "JSON output", "libjansson-dev");
	doctor_examine(&diagnosis);
	if (HAVE_JANSSON && json)
		diagnosis_write_json(stdout, &diagnosis);
	else
		diagnosis_write_text(stdout, &diagnosis);
	*works = diagnosis.backend;
	diagnosis_free(&diagnosis);
	return fflush(stdout) || ferror(stdout) ? fail(err, "cannot write the findings: %m") : 0;
}

static int run(int argc, char **argv)
{
	static const struct option table[] = { { "json", no_argument, NULL, OPTION_JSON }, { 0 } };
	bool json = false, works = false;
	struct error err;

	while (cli_option(argc, argv, "", table) != -1)
		json = true;
	if (optind < argc)
		return cli_usage("doctor takes no argument, and was given %s", argv[optind]);
	if (examine(json, &works, &err))
		return cli_fail(&err);
	return works ? STATUS_DONE : STATUS_FAILED;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "say why capture does not work here, and what to do",
	.help = "usage: tracetool doctor [--json]\n"
		"\n"
		"Checks the module, permissions, lockdown, the CoreSight topology, competing drivers\n"
		"and KPTI, tries to take the trace hardware, and says what to do about each failure.\n"
		"The exit status is 0 if capture works, and otherwise 1.\n"
		"\n"
		"  --json  print one JSON object\n"
		"\n"
		"examples:\n"
		"  sudo tracetool doctor\n"
		"  tracetool doctor --json | jq -r '.checks[].remedy // empty'\n",
	.run = run,
};
