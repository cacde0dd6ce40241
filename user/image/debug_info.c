// SPDX-License-Identifier: MIT
#include "image/debug_info.h"

#if HAVE_LIBDW
#include <xxhash.h>

#include "base/table.h"
#include "base/text.h"
#include "image/debug_file.h"
#include "image/demangle.h"
#include "image/dwarf_package.h"
#include "image/extents.h"

/* The limit on nested DIEs, so that a damaged file cannot overflow our stack. */
#define DEPTH_MAX 256
/* Limits the work on a hostile file, in which many DIEs share one range list or line table. */
#define RANGES_PER_BYTE 4
#define RANGES_FREE (1U << 20)

struct compile_unit {
	Dwarf_Die die;
	Dwarf_Die tree; /* equal to @die, unless the DIEs are in a .dwo or .dwp file */
	struct packaged_unit packaged;
	unsigned int version;
	bool is_skeleton, read;
	const char *directory;
	struct extents rows, scopes;
};

/* One instance of a function, inlined or out of line. */
struct scope {
	Dwarf_Die die;
	struct scope *outer; /* the scope that this was inlined into, or NULL */
	struct scope *root;  /* the outermost */
	struct scope *next;  /* links all scopes with this @root, starting at the root */
	bool read;
	const char *name;
	struct source_function copy;
	const struct source_line *caller;
};

struct interned_string {
	XXH128_hash_t hash;
	char *text;
	char *raw; /* the original, if @text had to be sanitised */
};

struct debug_info {
	const struct image *image;
	const struct elf_layout *layout;
	u64 ranges_left;
	const struct image *file;
	struct dwarf_file main, shared, package;
	bool split_unit_missed;
	VEC(struct compile_unit *) units;
	struct extents unit_extents;
	struct table strings, lines;
	struct arena arena;
};

/* Counts a range against the limit. Returns false at the limit, with a notice the first time. */
static bool take_range(struct debug_info *info)
{
	if (info->ranges_left == 1)
		image_notify(
			info->image,
			"the DWARF of %s exceeds the limit of %d ranges for each byte of its file, so some lines are left out",
			info->image->name, RANGES_PER_BYTE);
	return info->ranges_left && --info->ranges_left;
}

static ptrdiff_t next_range(const struct compile_unit *unit, Dwarf_Die *die, ptrdiff_t at,
			    Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end)
{
	if (unit->packaged.file.dwarf)
		return packaged_unit_ranges(&unit->packaged, die, at, base, start, end);
	return dw.ranges(die, at, base, start, end);
}

/* Skip ranges outside the code: the linker leaves DWARF for discarded code near address zero. */
static void add_ranges(struct debug_info *info, const struct compile_unit *unit,
		       struct extents *extents, Dwarf_Die *die, void *owner)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0;
	     (at = next_range(unit, die, at, &base, &start, &end)) > 0 && take_range(info);)
		if (elf_layout_is_code(info->layout, start))
			extents_add(extents, start, end, owner);
}

/* Takes ownership of @raw. */
static const char *intern(struct debug_info *info, char *raw)
{
	char *text __free(memory) = text_clean(xstrdup(raw));
	XXH128_hash_t hash = XXH3_128bits(text, strlen(text));
	struct interned_string *string = table_get(&info->strings, &hash);

	if (!string->text && strcmp(text, raw) != 0)
		swap(string->raw, raw);
	if (!string->text)
		swap(string->text, text);
	free(raw);
	return string->text;
}

const char *debug_info_raw_path(const struct debug_info *info, const char *file)
{
	XXH128_hash_t hash = XXH3_128bits(file, strlen(file));
	const struct interned_string *string = table_find(&info->strings, &hash);

	return string && string->raw ? string->raw : file;
}

/* libdw has prefixed the name's directory, but that may be relative to DW_AT_comp_dir. */
static const char *intern_path(struct debug_info *info, const struct compile_unit *unit,
			       const char *name)
{
	size_t length = unit->directory ? strlen(unit->directory) : 0;

	if (!name)
		return NULL;
	if (!length || name[0] == '/' ||
	    (!strncmp(name, unit->directory, length) && name[length] == '/'))
		return intern(info, xstrdup(name));
	return intern(info, xasprintf("%s/%s", unit->directory, name));
}

static void read_scopes(struct debug_info *info, struct compile_unit *unit, Dwarf_Die *parent,
			struct scope *outer, unsigned int depth)
{
	Dwarf_Die die;

	if (depth > DEPTH_MAX || dw.child(parent, &die))
		return;
	do {
		int tag = dw.tag(&die);
		struct scope *scope = outer;

		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
			scope = arena_new(&info->arena, struct scope);
			scope->die = die;
			scope->outer = tag == DW_TAG_subprogram ? NULL : outer;
			scope->root = scope->outer ? outer->root : scope;
			scope->next = scope->root->next;
			scope->root->next = scope->outer ? scope : NULL;
			add_ranges(info, unit, &unit->scopes, &die, scope);
		}
		read_scopes(info, unit, &die, scope, depth + 1);
	} while (!dw.siblingof(&die, &die));
}

/* If several rows have one address, the last describes the instruction, as in addr2line. */
static void read_rows(struct debug_info *info, struct compile_unit *unit)
{
	Dwarf_Addr start, end;
	Dwarf_Lines *lines;
	size_t count;
	bool ends;

	if (dw.getsrclines(&unit->die, &lines, &count))
		return;
	for (size_t i = 0; i + 1 < count && take_range(info); i++) {
		Dwarf_Line *line = dw.onesrcline(lines, i);

		if (!dw.lineendsequence(line, &ends) && !ends && !dw.lineaddr(line, &start) &&
		    !dw.lineaddr(dw.onesrcline(lines, i + 1), &end))
			extents_add(&unit->rows, start, end, line);
	}
}

static bool find_in_package(struct debug_info *info, struct compile_unit *unit)
{
	u64 id;

	if (!info->package.elf &&
	    !dw.cu_info(unit->die.cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
		dwarf_package_find(&info->package, info->image, info->file, id);
	return info->package.elf &&
	       dwarf_package_open_unit(&info->package, &info->main, &unit->die, &unit->packaged);
}

/* A skeleton unit's DIEs are in the .dwo file that it names, or else in the program's .dwp. */
static void find_split_unit(struct debug_info *info, struct compile_unit *unit)
{
	const char *name = die_string(&unit->die, DW_AT_dwo_name);
	char *path __free(memory) = NULL;
	Dwarf_Die split;

	name = name ?: die_string(&unit->die, DW_AT_GNU_dwo_name) ?: "";
	path = name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", unit->directory ?: "", name);
	if (!path_is_special(path) &&
	    !dw.cu_info(unit->die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) && split.addr) {
		unit->tree = split;
	} else if (find_in_package(info, unit)) {
		unit->tree = unit->packaged.die;
	} else if (!info->split_unit_missed) {
		info->split_unit_missed = true;
		image_notify(
			info->image,
			"part of the DWARF of %s is in %s, which is neither here nor in a .dwp file, so some functions are left out: see --debug",
			info->image->name, text_clean(path));
	}
}

static void read_unit(struct debug_info *info, struct compile_unit *unit)
{
	unit->read = true;
	unit->directory = die_string(&unit->die, DW_AT_comp_dir);
	if (unit->is_skeleton)
		find_split_unit(info, unit);
	read_rows(info, unit);
	read_scopes(info, unit, &unit->tree, NULL, 0);
	extents_finish(&unit->rows);
	extents_finish(&unit->scopes);
}

/* Avoids dwarf_decl_file(), which in libdw 0.188 refuses file 0 and aborts on a split unit. */
static const char *file_of(struct compile_unit *unit, Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die owner = unit->die;
	Dwarf_Files *files;
	Dwarf_Word index;

	if (dw.formudata(die_attribute(die, name, &attribute), &index) ||
	    (attribute.cu != unit->tree.cu &&
	     !dw.cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL)) ||
	    dw.getsrcfiles(&owner, &files, NULL))
		return NULL;
	return dw.filesrc(files, index, NULL, NULL);
}

static const struct source_line *make_line(struct debug_info *info, struct compile_unit *unit,
					   struct scope *scope, const char *file, u64 number);

/* Returns UINT64_MAX past the last row. */
static u64 row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address;

	return dw.lineaddr(dw.onesrcline(rows, index), &address) ? UINT64_MAX : address;
}

/* The index of the first row at or after @address. *@rows is NULL if there are none at all. */
static size_t find_row(struct compile_unit *unit, u64 address, Dwarf_Lines **rows)
{
	size_t low = 0, high;
	bool ends;

	if (dw.getsrclines(&unit->die, rows, &high)) {
		*rows = NULL;
		return 0;
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (row_address(*rows, middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low + (!dw.lineendsequence(dw.onesrcline(*rows, low), &ends) && ends);
}

/* GCC gives a lambda no DW_AT_decl_line, so use the line table's row for its entry point. */
static void locate_lambda(struct debug_info *info, struct compile_unit *unit, struct scope *scope)
{
	unsigned int name = scope->outer ? DW_AT_entry_pc : DW_AT_low_pc;
	Dwarf_Addr entry, base, end;
	Dwarf_Attribute attribute;
	int number, column;
	Dwarf_Lines *rows;
	Dwarf_Line *row;
	size_t index;

	if (dw.formaddr(dw.attr(&scope->die, name, &attribute), &entry) &&
	    (scope->outer || next_range(unit, &scope->die, 0, &base, &entry, &end) <= 0))
		return;
	index = find_row(unit, entry, &rows) + die_number(&scope->die, DW_AT_GNU_entry_view);
	row = dw.onesrcline(rows, index);
	if (row_address(rows, index) != entry || dw.lineno(row, &number) || number <= 0 ||
	    dw.linecol(row, &column))
		return;
	scope->copy.file = intern_path(info, unit, dw.linesrc(row, NULL, NULL));
	scope->copy.number = number;
	scope->copy.column = column;
}

static void read_scope(struct debug_info *info, struct compile_unit *unit, struct scope *scope)
{
	Dwarf_Die *die = &scope->die;
	const char *name = die_string(die, DW_AT_name);
	const char *symbol = die_string(die, DW_AT_linkage_name) ?: name;

	scope->read = true;
	if (symbol) {
		scope->name = intern(info, demangle(symbol, true) ?: xstrdup(name ?: symbol));
		scope->copy.symbol = intern(info, xstrdup(symbol));
	}
	scope->copy.number = die_number(die, DW_AT_decl_line);
	scope->copy.column = die_number(die, DW_AT_decl_column);
	if (scope->copy.number)
		scope->copy.file = intern_path(info, unit, file_of(unit, die, DW_AT_decl_file));
	else if (name && !strncmp(name, "operator()", strlen("operator()")))
		locate_lambda(info, unit, scope);
	if (scope->outer)
		scope->caller =
			make_line(info, unit, scope->outer, file_of(unit, die, DW_AT_call_file),
				  die_number(die, DW_AT_call_line));
}

static const struct source_line *make_line(struct debug_info *info, struct compile_unit *unit,
					   struct scope *scope, const char *file, u64 number)
{
	struct source_line line = { .file = intern_path(info, unit, file), .number = number };

	if (scope && !scope->read)
		read_scope(info, unit, scope);
	if (scope) {
		line.function = scope->name;
		line.copy = scope->name ? &scope->copy : NULL;
		line.caller = scope->caller;
	}
	/* Line zero marks code that the compiler generated, or merged from several lines. */
	return file && number ? table_get(&info->lines, &line) : line.caller;
}

static struct compile_unit *unit_at(struct debug_info *info, u64 address)
{
	struct compile_unit *unit = extents_find(&info->unit_extents, address);

	if (unit && !unit->read)
		read_unit(info, unit);
	return unit;
}

const struct source_line *debug_info_line(struct debug_info *info, u64 address, bool own)
{
	struct compile_unit *unit = unit_at(info, address);
	Dwarf_Line *row = unit ? extents_find(&unit->rows, address) : NULL;
	int number;

	if (!row || dw.lineno(row, &number) || (own && !number))
		return NULL;
	return make_line(info, unit, extents_find(&unit->scopes, address),
			 dw.linesrc(row, NULL, NULL), (unsigned int)number);
}

/* Returns whether some statement has no instruction of its own, as with GCC's statement marks. */
static bool read_statements(struct debug_info *info, struct compile_unit *unit, u64 start, u64 end,
			    struct statements *statements)
{
	bool marked = false, begins, ends;
	unsigned int discriminator;
	int number, column;
	Dwarf_Lines *rows;

	for (size_t i = find_row(unit, start, &rows); row_address(rows, i) < end; i++) {
		Dwarf_Line *row = dw.onesrcline(rows, i);
		const char *file = dw.linesrc(row, NULL, NULL);

		if (!file || dw.linebeginstatement(row, &begins) || !begins ||
		    dw.lineendsequence(row, &ends) || ends || dw.lineno(row, &number) ||
		    number <= 0 || dw.linecol(row, &column) ||
		    dw.linediscriminator(row, &discriminator))
			continue;
		marked = marked || row_address(rows, i + 1) == row_address(rows, i);
		vec_push(&statements->list,
			 (struct statement){ row_address(rows, i), intern_path(info, unit, file),
					     number, column, discriminator });
	}
	return marked;
}

/* GCC's partial inlining makes a function's body look like a call from its own declaration. */
static bool continues_caller(struct scope *scope)
{
	return scope->outer && scope->outer->copy.symbol == scope->copy.symbol &&
	       die_number(&scope->die, DW_AT_call_line) == scope->copy.number &&
	       die_number(&scope->die, DW_AT_call_column) == scope->copy.column;
}

static void add_function(struct debug_info *info, struct compile_unit *unit, struct scope *scope,
			 struct statements *statements)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr entry;

	if (!scope->read)
		read_scope(info, unit, scope);
	if (!scope->outer || dw.formaddr(dw.attr(&scope->die, DW_AT_entry_pc, &attribute), &entry))
		entry = NO_ENTRY;
	if (scope->name)
		vec_push(&statements->functions,
			 (struct function_entry){ &scope->copy, scope->caller, entry,
						  continues_caller(scope) });
}

bool debug_info_statements(struct debug_info *info, u64 start, u64 end,
			   struct statements *statements)
{
	struct compile_unit *unit = unit_at(info, start);
	struct scope *scope = unit ? extents_find(&unit->scopes, start) : NULL;
	const char *producer = scope ? die_string(&unit->tree, DW_AT_producer) : NULL;

	if (!producer || strncmp(producer, "GNU ", strlen("GNU ")) != 0 ||
	    !read_statements(info, unit, start, end, statements))
		return false;
	statements->complete =
		!strncmp(producer, "GNU C", strlen("GNU C")) && !strstr(producer, "GNU C++");
	for (scope = scope->root; scope && take_range(info); scope = scope->next)
		add_function(info, unit, scope, statements);
	return true;
}

/* Clang writes no .debug_aranges, so read the ranges of each unit instead. */
static void index_units(struct debug_info *info)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Half version;
	Dwarf_Die die;
	u8 type;

	while (!dw.get_units(info->main.dwarf, cu, &cu, &version, &type, &die, NULL)) {
		struct compile_unit *unit;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit = arena_new(&info->arena, struct compile_unit);
		unit->die = die;
		unit->version = version;
		unit->tree = die;
		unit->is_skeleton = type == DW_UT_skeleton;
		vec_push(&info->units, unit);
		add_ranges(info, unit, &info->unit_extents, &die, unit);
	}
	extents_finish(&info->unit_extents);
}

struct debug_info *debug_info_open(const struct image *image, const struct image *file,
				   const struct elf_layout *layout, struct error *err)
{
	struct dwarf_file main = { 0 };
	struct debug_info *info;

	if (libdw_load(err) || dwarf_file_open(&main, file, image, layout, err))
		return NULL;
	info = xnew(struct debug_info);
	info->main = main;
	info->file = file;
	info->image = image;
	info->layout = layout;
	info->ranges_left = (u64)image_held_size(file) * RANGES_PER_BYTE + RANGES_FREE;
	info->strings = TABLE(struct interned_string, hash);
	info->lines = TABLE(struct source_line, number);
	if (main.dwarf && dwarf_file_link(&info->main, &info->shared, file, image))
		index_units(info);
	if (info->unit_extents.list.count)
		return info;
	error_format(err, "cannot read the DWARF of %s: %s", file->name,
		     dw.errmsg(0) ?: "it describes no code");
	debug_info_close(info);
	return NULL;
}

unsigned int debug_info_version(const struct debug_info *info, u64 address)
{
	const struct compile_unit *unit = extents_find(&info->unit_extents, address);

	return unit ? unit->version : 0;
}

void debug_info_close(struct debug_info *info)
{
	struct interned_string *string;

	vec_for_each(unit, &info->units) {
		vec_free(&(*unit)->rows.list);
		vec_free(&(*unit)->scopes.list);
		dwarf_file_close(&(*unit)->packaged.file);
	}
	table_for_each(string, &info->strings) {
		free(string->text);
		free(string->raw);
	}
	table_clear(&info->strings);
	table_clear(&info->lines);
	vec_free(&info->units);
	vec_free(&info->unit_extents.list);
	arena_free(&info->arena);
	dwarf_file_close(&info->main);
	dwarf_file_close(&info->shared);
	dwarf_file_close(&info->package);
	free(info);
}
#endif
