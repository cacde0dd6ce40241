// SPDX-License-Identifier: MIT
#include "output/titles.h"

char *function_title(const struct function *function, const char *image_path)
{
	const char *image = basename(image_path);

	if (function_is_named(function))
		return xstrdup(function_name(function));
	if (!function->binary->image->data)
		return xasprintf(*image == '[' ? "%s" : "[%s]", image);
	return xasprintf("%s+%s", image, function_name(function));
}

char *routine_title(const struct routine *routine)
{
	const struct function *function = routine->whole->function;

	return function ? function_title(function, routine->image->name) : xstrdup("[unknown]");
}
