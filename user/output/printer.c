// SPDX-License-Identifier: MIT
#include "output/printer.h"

void printer_init(struct printer *printer, FILE *file)
{
	printer->file = file;
	printer->failed = false;
	printer->flushes = 0;
	printer->at = printer->buffer;
}

void printer_flush(struct printer *printer)
{
	fwrite(printer->buffer, 1, printer->at - printer->buffer, printer->file);
	printer->flushes++;
	printer->failed = ferror(printer->file);
	printer->at = printer->buffer;
}

char *put_long_decimal(char *at, u64 value)
{
	return put_eight_digits(put_decimal(at, value / DECIMAL_GROUP), value % DECIMAL_GROUP);
}
