// SPDX-License-Identifier: MIT
#include "cli/commands.h"
#include "cli/options.h"
#include "output/platform/diagnosis.h"

#define OPTION_JSON 256

int doctor_main(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, OPTION_JSON },
						 { 0 } };
	struct diagnosis diagnosis;
	bool json = false;
	int status;

	while (option_next(argc, argv, "", options) != -1)
		json = option_json();
	if (optind < argc)
		cli_usage("doctor takes no argument, and was given %s", argv[optind]);
	doctor_examine(&diagnosis);
	if (HAVE_JANSSON && json)
		diagnosis_write_json(stdout, &diagnosis);
	else
		diagnosis_write_text(stdout, &diagnosis);
	status = diagnosis.backend ? STATUS_DONE : STATUS_FAILED;
	diagnosis_free(&diagnosis);
	return status;
}
