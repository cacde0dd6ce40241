// SPDX-License-Identifier: MIT
/* What lcov 2 checks most closely: nested functions, and branches that only an exception reaches.
 */
#include <cstdio>
#include <cstdlib>

static volatile int total;

struct guard {
	int value;
	~guard()
	{
		if (value > 100)
			puts("large");
	}
};

template <class function> static void repeat(int times, function body)
{
	for (int i = 0; i < times; i++)
		body();
}

int main(int argc, char **argv)
{
	guard outer = { argc };
	auto used = [&] { total = total + rand() % 2; };
	auto unused = [&] { return puts(argv[0]); };
	struct local {
		static int idle()
		{
			return puts("idle");
		}
	};

	repeat(argc + 24, used);
	if (argc > 5)
		return unused() + local::idle();
	return puts("done") < 0;
}
