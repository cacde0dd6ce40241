/* SPDX-License-Identifier: MIT */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

/* The commands. Each NAME has a NAME_main(), a help/NAME.txt and a line in help/tracetool.txt. */
#define COMMANDS(F) \
	F(capture)  \
	F(report)   \
	F(annotate) F(decode) F(diff) F(export) F(stat) F(sample) F(bench) F(list) F(doctor)

/* argv[0] is the command's name. It returns the exit status. */
#define DECLARE_COMMAND(name) int name##_main(int argc, char **argv);
COMMANDS(DECLARE_COMMAND)

#endif
