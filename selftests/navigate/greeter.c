// SPDX-License-Identifier: MIT
/* Serves a thousand requests. One of them has a name that does not fit its buffer. */
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noipa))

struct request {
	char name[256], town[8];
	size_t name_size, town_size;
};

static APART void log_greeting(const char *name, const char *town)
{
	char line[128];

	snprintf(line, sizeof(line), "%.15s from %.7s, %f", name, town, 1 / 3.0);
}

static APART void greet(const struct request *request)
{
	char name[16], town[8];

	memcpy(town, request->town, request->town_size);
	memcpy(name, request->name, request->name_size);
	log_greeting(name, town);
}

int main(void)
{
	for (int i = 0; i < 1000; i++) {
		struct request request = { "Ada", "London", i == 700 ? 200 : 4, 7 };

		greet(&request);
	}
	return 0;
}
