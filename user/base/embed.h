/* SPDX-License-Identifier: MIT */
/* Files of the source tree as strings. The compiler does not list them, so the makefile must. */
#ifndef BASE_EMBED_H
#define BASE_EMBED_H

#define EMBEDDED(path) ".incbin \"" path "\"\n"

/* Defines the string @symbol as @files, which is one or more EMBEDDED(). */
#define EMBED(symbol, files)                                                                      \
	asm(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" files \
	    ".byte 0\n.popsection");                                                              \
	__attribute__((visibility("hidden"))) extern const char(symbol)[]

#endif
