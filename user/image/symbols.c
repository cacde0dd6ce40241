// SPDX-License-Identifier: MIT
#include "image/symbols.h"

#include "base/text.h"
#include "image/debug_file.h"
#include "image/demangle.h"
#include "image/mini_debug.h"
#include "image/symbol_list.h"

struct symbols {
	struct symbol_list list;
	VEC(struct symbol) sorted;
	Elf *elf, *debug_elf; /* open, for their string tables */
	struct image *mini_debug;
	bool elf_read, in_order;
};

/* Among aliases, prefer the name that a programmer would call: malloc over __libc_malloc. */
static u64 entry_rank(const struct symbol_entry *entry)
{
	u64 underscores = strspn(entry->name, "_"), length = strnlen(entry->name, UINT16_MAX);

	return (u64)!entry->sized << 40 | (u64)entry->type << 32 |
	       min(underscores, UINT8_MAX) << 24 | entry->binding << 16 | length;
}

static int entry_order(const void *left, const void *right)
{
	const struct symbol_entry *a = left, *b = right;

	if (a->start != b->start)
		return compare(a->start, b->start);
	if (entry_rank(a) != entry_rank(b))
		return compare(entry_rank(a), entry_rank(b));
	return strcmp(a->name, b->name);
}

/* The last mark at an offset wins. Code sorts after data, which must have been empty. */
static int mark_order(const void *left, const void *right)
{
	const struct content_mark *a = left, *b = right;

	if (a->start != b->start)
		return compare(a->start, b->start);
	if (a->implied != b->implied)
		return compare(b->implied, a->implied);
	return compare(b->content, a->content);
}

static void forget_sorted(struct symbols *symbols)
{
	vec_for_each(symbol, &symbols->sorted)
		free(symbol->name);
	vec_free(&symbols->sorted);
}

static void append_entry(struct symbols *symbols, const struct symbol_entry *entry)
{
	struct symbol *last = symbols->sorted.count ? vec_last(&symbols->sorted) : NULL;

	if (last && entry->start == last->start) {
		last->entry_count++;
		return;
	}
	if (last && entry->start < last->end) {
		/* A label inside a function does not split the function. */
		if (last->entries->sized && !entry->sized && entry->type >= SYMBOL_LABEL)
			return;
		last->end = entry->start;
	}
	vec_push(&symbols->sorted, (struct symbol){ entry->start, entry->end, entry, 1, NULL });
}

static void put_in_order(struct symbols *symbols, const struct image *image)
{
	forget_sorted(symbols);
	vec_sort(&symbols->list.entries, entry_order);
	vec_sort(&symbols->list.marks, mark_order);
	vec_for_each(entry, &symbols->list.entries) {
		u64 hole = image_next_hole(image, entry->start).start;

		entry->end = min(entry->end, hole);
		if (hole > entry->start)
			append_entry(symbols, entry);
	}
	symbols->in_order = true;
}

/* Reads .symtab from @image or its debug file. Returns false if neither has one. */
static bool read_full_table(struct symbols *symbols, const struct image *image,
			    const struct elf_layout *layout)
{
	if (elf_read_symbols(&symbols->list, symbols->elf, SHT_SYMTAB, image, layout))
		return true;
	if (layout->relocatable || debug_file_of(image) == image)
		return false;
	symbols->debug_elf = image_open_elf(debug_file_of(image));
	return elf_read_symbols(&symbols->list, symbols->debug_elf, SHT_SYMTAB, image, layout);
}

static void read_mini_debug(struct symbols *symbols, const struct image *image,
			    const struct elf_layout *layout)
{
	symbols->mini_debug = layout->relocatable ? NULL : mini_debug_unpack(image, symbols->elf);
	if (!symbols->mini_debug)
		return;
	elf_end(symbols->debug_elf);
	symbols->debug_elf = image_open_elf(symbols->mini_debug);
	elf_read_symbols(&symbols->list, symbols->debug_elf, SHT_SYMTAB, image, layout);
}

static void read_elf(struct symbols *symbols, const struct image *image)
{
	const struct elf_layout *layout;
	struct error err;

	symbols->elf_read = true;
	if (image->absent.mapped && image_infer_layout(image, debug_file_of(image)))
		read_full_table(symbols, image, image->layout);
	if (!image_is_elf(image))
		return;
	symbols->elf = elf_open(image, &err);
	if (!symbols->elf)
		image_notify(image, "leaving out the symbols: %s", err.text);
	layout = image_layout(image, &err);
	if (!layout)
		return;
	if (!read_full_table(symbols, image, layout)) {
		elf_read_symbols(&symbols->list, symbols->elf, SHT_DYNSYM, image, layout);
		read_mini_debug(symbols, image, layout);
		elf_read_go(&symbols->list, symbols->elf, image, layout);
		elf_read_unwind(&symbols->list, symbols->elf, image, layout);
	}
	elf_read_plt(&symbols->list, symbols->elf, image, layout);
}

static struct symbols *symbols_of(const struct image *image)
{
	if (!image->symbols)
		((struct image *)image)->symbols = xnew(struct symbols);
	return image->symbols;
}

static const struct symbols *symbols_ready(const struct image *image)
{
	struct symbols *symbols = symbols_of(image);

	if (!symbols->elf_read)
		read_elf(symbols, image);
	if (!symbols->in_order)
		put_in_order(symbols, image);
	return symbols;
}

const struct symbol *symbols_from(const struct image *image, u64 offset)
{
	const struct symbols *symbols = symbols_ready(image);
	size_t index = vec_partition(&symbols->sorted, symbol, symbol->end <= offset);

	return index < symbols->sorted.count ? &symbols->sorted.at[index] : NULL;
}

u64 symbols_end_before(const struct image *image, u64 offset)
{
	const struct symbols *symbols = symbols_ready(image);
	size_t index = vec_partition(&symbols->sorted, symbol, symbol->end <= offset);

	return index ? symbols->sorted.at[index - 1].end : 0;
}

const struct symbol *symbols_find(const struct image *image, u64 offset)
{
	const struct symbol *symbol = symbols_from(image, offset);

	return symbol && symbol->start <= offset ? symbol : NULL;
}

u64 symbols_link_address(const struct image *image, u64 offset)
{
	u64 address;

	symbols_ready(image);
	return image->layout && elf_layout_address(image->layout, offset, &address) ?
		       address :
		       image->address + offset;
}

enum content symbols_content(const struct image *image, u64 offset, u64 *end)
{
	const struct symbol_list *list = &symbols_ready(image)->list;
	size_t next = vec_partition(&list->marks, mark, mark->start <= offset);

	*end = next < list->marks.count ? list->marks.at[next].start : UINT64_MAX;
	return next ? list->marks.at[next - 1].content : CONTENT_UNKNOWN;
}

/* A suffix such as @plt or a version is not part of the mangled name. */
static char *readable(const char *name, bool parameters)
{
	size_t length = strcspn(name, "@");
	char *mangled __free(memory) = allocated(strndup(name, length));
	char *plain __free(memory) = demangle(mangled, parameters);

	return text_clean(plain ? xasprintf("%s%s", plain, name + length) : xstrdup(name));
}

bool symbol_is_anonymous(const struct symbol *symbol)
{
	return symbol->entries->type == SYMBOL_UNWIND;
}

bool symbol_is_resolver(const struct symbol *symbol)
{
	for (u32 i = 0; i < symbol->entry_count; i++)
		if (symbol->entries[i].type == SYMBOL_RESOLVER)
			return true;
	return false;
}

unsigned int symbol_local_entry(const struct symbol *symbol)
{
	return symbol->entries->local_entry;
}

const char *symbol_name(const struct symbol *symbol)
{
	char **name = &((struct symbol *)symbol)->name;

	if (!*name && symbol_is_anonymous(symbol))
		*name = xasprintf("0x%" PRIx64, symbol->entries->address);
	else if (!*name)
		*name = readable(symbol->entries->name, true);
	return symbol->name;
}

static bool demangles_to(const char *mangled, bool parameters, const char *name)
{
	char *plain __free(memory) = readable(mangled, parameters);

	return !strcmp(plain, name);
}

bool symbol_is_named(const struct symbol *symbol, const char *name)
{
	for (u32 i = 0; i < symbol->entry_count; i++) {
		const char *alias = symbol->entries[i].name;

		if (!*alias)
			continue;
		if (!strcmp(alias, name) || demangles_to(alias, false, name) ||
		    (strchr(name, '(') && demangles_to(alias, true, name)))
			return true;
	}
	return false;
}

void symbols_add(struct image *image, const char *name, u64 start, u64 limit, bool global)
{
	struct symbols *symbols = symbols_of(image);
	struct symbol_list *list = &symbols->list;

	if (limit <= start)
		return;
	vec_push(&list->names, xstrdup(name));
	vec_push(&list->entries,
		 (struct symbol_entry){ .start = start,
					.end = limit,
					.name = *vec_last(&list->names),
					.binding = global ? SYMBOL_GLOBAL : SYMBOL_LOCAL });
	symbols->in_order = false;
}

void symbols_add_sized(struct image *image, const char *name, u64 start, u64 size)
{
	if (start + size <= start)
		return;
	symbols_add(image, name, start, start + size, true);
	vec_last(&image->symbols->list.entries)->sized = true;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	forget_sorted(symbols);
	strings_free(&symbols->list.names);
	vec_free(&symbols->list.entries);
	vec_free(&symbols->list.marks);
	elf_end(symbols->elf);
	elf_end(symbols->debug_elf);
	image_free(symbols->mini_debug);
	free(symbols);
}
