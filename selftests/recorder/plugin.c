// SPDX-License-Identifier: MIT
/* A library that is loaded long before the window begins. */
unsigned long plugin_work(unsigned long value);

unsigned long plugin_work(unsigned long value)
{
	return value * 3 + 1;
}
