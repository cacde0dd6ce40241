/* SPDX-License-Identifier: MIT */
/* The tool's handlers for fatal signals. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* Makes fatal signals remove unfinished output, and turns SIGXFSZ and SIGBUS into errors. */
void signals_prepare(void);

#endif
