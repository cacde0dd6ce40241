// SPDX-License-Identifier: MIT
#include "arch/harness.h"

#include <stdio.h>
#include <strings.h>

const struct harness *harness_of_host(void)
{
#if defined(__x86_64__)
	return &harness_x86;
#elif defined(__AARCH64EL__)
	return &harness_a64;
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
	return &harness_ppc64;
#else
	return NULL;
#endif
}

static bool is_named(const char *pattern, unsigned int number, const char *name, size_t length)
{
	int stem = strcspn(pattern, "@");
	char spelt[16];

	if (pattern[stem]) {
		snprintf(spelt, sizeof(spelt), "%.*s%u%s", stem, pattern, number,
			 pattern + stem + 1);
		pattern = spelt;
	}
	return strlen(pattern) == length && !strncasecmp(pattern, name, length);
}

bool harness_find_register(const struct harness *harness, const char *name, size_t length,
			   struct machine_register *found)
{
	for (const struct register_family *family = harness->families; family->pattern; family++) {
		if (strncasecmp(family->pattern, name, 1) != 0)
			continue;
		for (u8 number = family->first; number < family->first + family->count; number++) {
			if (is_named(family->pattern, number, name, length)) {
				*found = (struct machine_register){ family, number };
				return true;
			}
		}
	}
	return false;
}
