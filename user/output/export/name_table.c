// SPDX-License-Identifier: MIT
#include "output/export/name_table.h"

#include <xxhash.h>

struct build_name {
	struct build_id id;
	struct name *name;
};

void name_table_init(struct name_table *names)
{
	*names = (struct name_table){ TABLE(struct name, hash), TABLE(struct build_name, id) };
}

void name_table_free(struct name_table *names)
{
	struct name *name;

	table_for_each(name, &names->texts)
		free(name->text);
	table_clear(&names->texts);
	table_clear(&names->builds);
}

struct name *name_table_get(struct name_table *names, const char *text)
{
	XXH128_hash_t hash = XXH3_128bits(text, strlen(text));
	struct name *name = table_get(&names->texts, &hash);

	if (!name->text) {
		name->text = xstrdup(text);
		name->number = names->texts.entries.count;
	}
	return name;
}

static struct name *take(struct name_table *names, char *text)
{
	struct name *name = name_table_get(names, text);

	free(text);
	return name;
}

struct name *name_table_build(struct name_table *names, const struct binary *binary)
{
	const struct build_id *id = &binary->layout.build_id;
	struct build_id key = { .size = id->size };
	struct name *name = name_table_get(names, binary->image->name);
	struct build_name *build;

	if (!id->size)
		return name;
	memcpy(key.bytes, id->bytes, id->size);
	build = table_get(&names->builds, &key);
	if (build->name)
		return build->name;
	if (name->is_build)
		name = take(names, xasprintf("%s#%.12s", name->text, build_id_text(id).digits));
	name->is_build = true;
	return build->name = name;
}

struct name *name_table_function(struct name_table *names, const struct function *function)
{
	if (symbol_has_name(function->symbol))
		return name_table_get(names, function_name(function));
	return take(names,
		    function_title(function, name_table_build(names, function->binary)->text));
}
