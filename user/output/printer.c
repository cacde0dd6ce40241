// SPDX-License-Identifier: MIT
#include "output/printer.h"

void printer_init(struct printer *printer, FILE *file)
{
	printer->file = file;
	printer->failed = false;
	printer->at = printer->buffer;
}

void printer_flush(struct printer *printer)
{
	fwrite(printer->buffer, 1, printer->at - printer->buffer, printer->file);
	printer->failed = ferror(printer->file);
	printer->at = printer->buffer;
}

char *put_padded(char *at, u64 value, unsigned int width)
{
	unsigned int count = 1;

	for (u64 limit = 10; count < 20 && value >= limit; limit *= 10)
		count++;
	count = max(count, width);
	for (unsigned int i = count; i--; value /= 10)
		at[i] = '0' + value % 10;
	return at + count;
}
