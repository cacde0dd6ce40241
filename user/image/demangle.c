// SPDX-License-Identifier: MIT
/* libiberty's header declares an xrealloc() of its own, so this file cannot use base/memory.h. */
#include "image/demangle.h"

#include "base/types.h"

#if HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Mangled names have back-references, so a few hundred bytes can expand to gigabytes. */
#define DEMANGLED_MAX (16 * KIB)

struct demangled {
	jmp_buf too_long;
	size_t length;
	char text[DEMANGLED_MAX];
};

static void append(const char *text, size_t length, void *context)
{
	struct demangled *demangled = context;

	if (length > DEMANGLED_MAX - demangled->length)
		longjmp(demangled->too_long, 1);
	/* An empty part of a Rust name comes as NULL. */
	if (length)
		memcpy(demangled->text + demangled->length, text, length);
	demangled->length += length;
}

static char *demangle_with(typeof(rust_demangle_callback) *demangler, const char *name, int options)
{
	struct demangled demangled;

	demangled.length = 0;
	if (setjmp(demangled.too_long))
		return NULL;
	return demangler(name, options, append, &demangled) ?
		       strndup(demangled.text, demangled.length) :
		       NULL;
}

char *demangle(const char *name, bool parameters)
{
	int options = parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;

	/* Try Rust first, because its legacy mangled names are also valid C++ names. */
	return demangle_with(rust_demangle_callback, name, options) ?:
		       demangle_with(cplus_demangle_v3_callback, name, options);
}

#else
char *demangle(__maybe_unused const char *name, __maybe_unused bool parameters)
{
	return NULL;
}
#endif
