/* SPDX-License-Identifier: MIT */
/* Embeds source files as strings. The compiler omits them from dependencies: list them in make. */
#ifndef BASE_EMBED_H
#define BASE_EMBED_H

#define EMBEDDED(path) ".incbin \"" path "\"\n"

/* Defines the string @symbol as @files, which is one or more EMBEDDED(). */
#define EMBED(symbol, files)                                                                      \
	asm(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" files \
	    ".byte 0\n.popsection");                                                              \
	__attribute__((visibility("hidden"))) extern const char(symbol)[]

#endif
