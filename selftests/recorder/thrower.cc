// SPDX-License-Identifier: MIT
/* The workload's C++ exceptions, which unwind through its C. */
extern "C" void throw_up(void)
{
	throw 1;
}

extern "C" int catches(void (*function)(int, int), int how, int depth)
{
	try {
		function(how, depth);
	} catch (int caught) {
		return caught;
	}
	return 0;
}
