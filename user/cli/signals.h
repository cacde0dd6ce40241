/* SPDX-License-Identifier: MIT */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

/*
 * A signal that ends the tool then leaves no unfinished output. A file's limit is an error, and so
 * is a mapped file that shrinks.
 */
void signals_prepare(void);

#endif
