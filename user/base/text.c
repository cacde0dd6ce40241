// SPDX-License-Identifier: MIT
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

#include "base/memory.h"

static locale_t utf8;

static void load_utf8(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static size_t printable_length(const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	mbstate_t state = { 0 };
	locale_t previous;
	size_t length;
	wchar_t wide;

	if (isascii(*text))
		return !iscntrl(*text);
	pthread_once(&once, load_utf8);
	previous = uselocale(utf8);
	length = mbrtowc(&wide, text, strnlen(text, MB_CUR_MAX), &state);
	if (length > MB_CUR_MAX || !iswprint(wide))
		length = 0;
	uselocale(previous);
	return length;
}

char *text_clean(char *text)
{
	for (char *at = text; *at;) {
		size_t length = printable_length(at);

		if (length)
			at += length;
		else
			*at++ = '?';
	}
	return text;
}

static size_t utf8_mark_size(const void *bytes, size_t size)
{
	static const u8 mark[] = { 0xef, 0xbb, 0xbf };

	return size >= sizeof(mark) && !memcmp(bytes, mark, sizeof(mark)) ? sizeof(mark) : 0;
}

/* PowerShell's redirection and Notepad's "Unicode" option write UTF-16. */
static char *text_of_utf16(const void *bytes, size_t size, size_t *length)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * size;
	char *text = xcalloc(room + 1, 1), *from = (char *)bytes, *to = text;

	if ((intptr_t)converter != -1) {
		iconv(converter, &from, &size, &to, &room);
		iconv_close(converter);
	}
	*length = to - text;
	if (!size)
		return text;
	free(text);
	return NULL;
}

char *text_of_file(const void *bytes, size_t size, size_t *length)
{
	size_t mark = utf8_mark_size(bytes, size);

	if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2)))
		return text_of_utf16(bytes, size, length);
	*length = size - mark;
	return memcpy(xcalloc(*length + 1, 1), (const u8 *)bytes + mark, *length);
}

static const char *read_number(const char *text, u64 *value)
{
	char *end;

	if (!isdigit((u8)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end;
}

bool text_to_number(const char *text, u64 *value)
{
	const char *end = read_number(text, value);

	return end && !*end;
}

bool text_to_size(const char *text, u64 *bytes)
{
	static const char units[] = "KMG";
	const char *end = read_number(text, bytes), *unit;

	if (!end || !*end)
		return end;
	unit = strchr(units, toupper((u8)*end++));
	if (!unit || (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
		return false;
	return !__builtin_mul_overflow(*bytes, BIT(10 * (unit - units + 1)), bytes);
}

bool text_to_duration(const char *text, u64 *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 },  { "s", 1e9 },
		      { "", 1e9 }, { "m", 60e9 }, { "h", 3600e9 } };
	char *end;
	double value = strtod(text, &end);

	if (end != text + strspn(text, "0123456789."))
		return false;
	end += *end == ' ';
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double total = value * units[i].ns + 0.5;

		if (!strcasecmp(end, units[i].name) && total >= 1 && total < (double)INT64_MAX) {
			*ns = (u64)total;
			return true;
		}
	}
	return false;
}

char *text_trim(char *text)
{
	char *end = strchr(text, '\0');

	while (end > text && isspace((u8)end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t");
}

char *text_take_line(char **rest)
{
	bool crlf = !strncmp(*rest + strcspn(*rest, "\r\n"), "\r\n", 2);
	char *line = strsep(rest, "\r\n");

	if (crlf)
		++*rest;
	return line;
}
