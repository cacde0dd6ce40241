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

char *stack_function_title(const struct stack_function *function)
{
	const struct function *flat = function->whole->flat;

	return flat ? function_title(flat, function->image->name) : xstrdup("[unknown]");
}
