// SPDX-License-Identifier: MIT
#include "image/lines.h"

#include "base/table.h"
#include "base/text.h"
#include "image/debug_info.h"
#include "image/source_file.h"

struct added_line {
	u64 offset;
	const struct source_line *line;
};

struct image_lines {
	struct debug_info *info;
	struct error failure; /* why there is no @info */
	struct table files;   /* of struct source_file */

	VEC(struct added_line) added;
	struct table distinct; /* of struct source_line */
	string_list added_files;
};

/* A macro, so that a build without libdw drops the calls that it guards. */
#define has_info(lines) (HAVE_LIBDW && (lines)->info)

static void open_info(struct image_lines *lines, const struct image *image)
{
	struct error *err = &lines->failure;
	const struct elf_layout *layout = image->generated ? NULL : image_layout(image, err);

	if (image->generated)
		error_format(err, "%s has no source lines: have its runtime write a jitdump file",
			     image->name);
	if (!layout)
		return;
	if (debug_level(debug_file_of(image)) != DEBUG_DWARF) {
		error_format(err, "%s has no source lines: build it with -g", image->name);
		if (layout->build_id.size)
			error_append(err, ", or give --debug the debug file of build %s",
				     build_id_text(&layout->build_id).digits);
	} else if (HAVE_LIBDW) {
		lines->info = debug_info_open(image, debug_file_of(image), layout, err);
	} else {
		(void)fail_unbuilt(err, "source lines", "libdw-dev");
	}
}

static struct image_lines *lines_of(const struct image *image)
{
	struct image_lines *lines = image->lines;

	if (!lines) {
		lines = ((struct image *)image)->lines = xnew(struct image_lines);
		lines->files = TABLE(struct source_file, name);
		lines->distinct = TABLE_OF_KEYS(struct source_line);
		open_info(lines, image);
	}
	return lines;
}

/* Translates @offset to a link address. False if there is no DWARF to look it up in. */
#define can_look_up(image, offset, address) \
	(has_info(lines_of(image)) && elf_layout_address((image)->layout, offset, address))

/* A function has few files. One with more than this does not share their names. */
#define FILES_SEARCHED 32

static const char *added_file(struct image_lines *lines, const char *name)
{
	char *clean = text_clean(xstrdup(name));

	for (size_t i = 0; i < min(lines->added_files.count, FILES_SEARCHED); i++) {
		if (!strcmp(lines->added_files.at[i], clean)) {
			free(clean);
			return lines->added_files.at[i];
		}
	}
	vec_push(&lines->added_files, clean);
	return clean;
}

void lines_add(struct image *image, u64 offset, const char *file, u64 number)
{
	struct image_lines *lines = lines_of(image);
	struct source_line line = { .number = number };

	if (lines->added.count && offset < vec_last(&lines->added)->offset)
		return;
	line.file = added_file(lines, file);
	vec_push(&lines->added,
		 (struct added_line){ offset, number ? table_get(&lines->distinct, &line) : NULL });
}

static const struct source_line *find_line(const struct image *image, u64 offset, bool own)
{
	const struct image_lines *lines = lines_of(image);
	size_t next = vec_partition(&lines->added, added, added->offset <= offset);
	u64 address;

	if (next)
		return lines->added.at[next - 1].line;
	return can_look_up(image, offset, &address) ?
		       debug_info_line(image->lines->info, address, own) :
		       NULL;
}

const struct source_line *lines_find(const struct image *image, u64 offset)
{
	return find_line(image, offset, false);
}

const struct source_line *lines_find_own(const struct image *image, u64 offset)
{
	return find_line(image, offset, true);
}

bool lines_statements(const struct image *image, u64 start, u64 end, struct statements *statements)
{
	u64 address;

	if (!can_look_up(image, start, &address) ||
	    !debug_info_statements(image->lines->info, address, address + end - start, statements))
		return false;
	vec_for_each(statement, &statements->list)
		statement->offset += start - address;
	vec_for_each(function, &statements->functions)
		if (function->offset != NO_ENTRY &&
		    !elf_layout_offset(image->layout, function->offset, &function->offset))
			function->offset = NO_ENTRY;
	return true;
}

void statements_free(struct statements *statements)
{
	vec_free(&statements->list);
	vec_free(&statements->functions);
}

static struct source_file *file_named(const struct image *image, const char *name)
{
	struct image_lines *lines = lines_of(image);
	struct source_file *file = table_get(&lines->files, &name);

	if (!file->raw_name)
		file->raw_name = has_info(lines) ? debug_info_raw_path(lines->info, name) : name;
	return file;
}

const char *lines_text(const struct image *image, const struct source_line *line)
{
	return source_file_line(file_named(image, line->file), image->search, line->number);
}

const char *lines_path(const struct image *image, const char *file)
{
	return source_file_path(file_named(image, file), image->search);
}

int lines_check(const struct image *image, struct error *err)
{
	const struct image_lines *lines = lines_of(image);

	return lines->info || lines->added.count ? 0 : fail(err, "%s", lines->failure.text);
}

unsigned int lines_dwarf_version(const struct image *image, u64 offset)
{
	u64 address;

	return can_look_up(image, offset, &address) ?
		       debug_info_version(image->lines->info, address) :
		       0;
}

void lines_free(struct image_lines *lines)
{
	struct source_file *file;

	if (!lines)
		return;
	table_for_each(file, &lines->files)
		source_file_free(file);
	table_clear(&lines->files);
	vec_free(&lines->added);
	table_clear(&lines->distinct);
	strings_free(&lines->added_files);
	if (has_info(lines))
		debug_info_close(lines->info);
	free(lines);
}
