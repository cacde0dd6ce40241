/* SPDX-License-Identifier: MIT */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/* A signal that ends the tool then leaves no unfinished output, and a file's limit is an error. */
void signals_prepare(void);

#endif
