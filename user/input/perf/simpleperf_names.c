// SPDX-License-Identifier: MIT
/*
 * Both sections are a list of files, each after its size. The older one has fixed fields, and the
 * newer one has the protocol buffer FileFeature of simpleperf's record_file.proto.
 */
#include "input/perf/simpleperf_names.h"

#define SECTION_SIZE_MAX (64 * MIB)

enum file_type {
	TYPE_KERNEL,
	TYPE_MODULE,
	TYPE_ELF,
	TYPE_DEX,
};

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5,
};

#define WIRE_TYPE_BITS 3
#define TAG(number, wire_type) ((number) << WIRE_TYPE_BITS | (wire_type))

enum tag {
	FILE_PATH = TAG(1, WIRE_BYTES),
	FILE_TYPE = TAG(2, WIRE_VARINT),
	FILE_ADDRESS = TAG(3, WIRE_VARINT),
	FILE_SYMBOL = TAG(4, WIRE_BYTES),
	FILE_ELF = TAG(6, WIRE_BYTES),
	FILE_MODULE = TAG(7, WIRE_BYTES),
	SYMBOL_ADDRESS = TAG(1, WIRE_VARINT),
	SYMBOL_SIZE = TAG(2, WIRE_VARINT),
	SYMBOL_NAME = TAG(3, WIRE_BYTES),
	PLACE_OFFSET = TAG(1, WIRE_VARINT), /* in FILE_ELF and FILE_MODULE */
};

/* Bytes that are yet to be read. Reading past their end gives zeros, and sets *@damaged. */
struct bytes {
	const u8 *at;
	size_t size;
	bool *damaged;
};

struct field {
	u64 tag, number;
	struct bytes bytes;
};

struct file_entry {
	struct bytes path;
	u64 type;
	struct recorded_file file;
};

static struct bytes take(struct bytes *from, u64 size)
{
	struct bytes taken = { from->at, size <= from->size ? size : 0, from->damaged };

	*from->damaged |= size > from->size;
	from->at += taken.size;
	from->size -= taken.size;
	return taken;
}

static bool has_more(const struct bytes *bytes)
{
	return bytes->size && !*bytes->damaged;
}

static u64 take_number(struct bytes *from, size_t size)
{
	struct bytes taken = take(from, size);
	u64 number = 0;

	memcpy(&number, taken.at, taken.size);
	return number;
}

static struct bytes take_string(struct bytes *from)
{
	return take(from, strnlen((const char *)from->at, from->size) + 1);
}

static u64 take_varint(struct bytes *from)
{
	u64 number = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		u64 byte = take_number(from, 1);

		number |= bits(byte, 6, 0) << shift;
		if (!(byte & BIT(7)))
			return number;
	}
	*from->damaged = true;
	return 0;
}

static struct field take_field(struct bytes *from)
{
	struct field field = { .tag = take_varint(from), .bytes = take(from, 0) };

	switch (bits(field.tag, WIRE_TYPE_BITS - 1, 0)) {
	case WIRE_VARINT:
		field.number = take_varint(from);
		break;
	case WIRE_BYTES:
		field.bytes = take(from, take_varint(from));
		break;
	case WIRE_FIXED64:
		take(from, sizeof(u64));
		break;
	case WIRE_FIXED32:
		take(from, sizeof(u32));
		break;
	default:
		*from->damaged = true;
	}
	return field;
}

/* An absent field is zero, or empty. */
static struct field find_field(struct bytes message, enum tag tag)
{
	struct field found = { .bytes = take(&message, 0) };

	while (has_more(&message)) {
		struct field field = take_field(&message);

		if (field.tag == tag)
			found = field;
	}
	return found;
}

static char *text_of(struct bytes bytes)
{
	return allocated(strndup((const char *)bytes.at, bytes.size));
}

static void add_function(struct file_entry *entry, u64 address, u64 size, struct bytes name)
{
	if (size && name.size && *name.at)
		vec_push(&entry->file.functions,
			 (struct recorded_function){ address, size, text_of(name) });
}

static void read_fixed(struct file_entry *entry, struct bytes from)
{
	entry->path = take_string(&from);
	entry->type = take_number(&from, sizeof(u32));
	entry->file.address = take_number(&from, sizeof(u64));
	for (u32 left = take_number(&from, sizeof(u32)); left && !*from.damaged; left--) {
		u64 address = take_number(&from, sizeof(u64));
		u32 size = take_number(&from, sizeof(u32));

		add_function(entry, address, size, take_string(&from));
	}
	/* Older versions end here. */
	if (entry->type == TYPE_ELF || entry->type == TYPE_MODULE)
		entry->file.offset = from.size ? take_number(&from, sizeof(u64)) : UINT64_MAX;
}

static void read_message(struct file_entry *entry, struct bytes from)
{
	entry->path = take(&from, 0);
	while (has_more(&from)) {
		struct field field = take_field(&from);

		if (field.tag == FILE_PATH)
			entry->path = field.bytes;
		else if (field.tag == FILE_TYPE)
			entry->type = field.number;
		else if (field.tag == FILE_ADDRESS)
			entry->file.address = field.number;
		else if (field.tag == FILE_ELF || field.tag == FILE_MODULE)
			entry->file.offset = find_field(field.bytes, PLACE_OFFSET).number;
		else if (field.tag == FILE_SYMBOL)
			add_function(entry, find_field(field.bytes, SYMBOL_ADDRESS).number,
				     find_field(field.bytes, SYMBOL_SIZE).number,
				     find_field(field.bytes, SYMBOL_NAME).bytes);
	}
}

static void add_file(struct recorded_names *names, struct file_entry *entry)
{
	char *path __free(memory) = text_of(entry->path);

	entry->file.offset_unknown = entry->file.offset == UINT64_MAX || entry->type == TYPE_KERNEL;
	entry->file.bytecode = entry->type == TYPE_DEX;
	if (entry->type == TYPE_KERNEL || entry->type == TYPE_DEX)
		entry->file.address = 0;
	recorded_names_add(names, path, &entry->file);
}

typedef void entry_reader(struct file_entry *entry, struct bytes from);

/* Returns false if any entry is damaged. Those after it are still read, if its size is sound. */
static bool read_entries(struct recorded_names *names, const u8 *data, size_t size,
			 entry_reader *read)
{
	bool lost = false, whole = true;
	struct bytes section = { data, size, &lost };

	while (has_more(&section)) {
		struct bytes body = take(&section, take_number(&section, sizeof(u32)));
		struct file_entry entry = { 0 };
		bool damaged = lost;

		body.damaged = &damaged;
		read(&entry, body);
		if (!damaged)
			add_file(names, &entry);
		recorded_file_free(&entry.file);
		whole &= !damaged;
	}
	return whole;
}

static int read_section(struct recorded_names *names, const struct perf_file *file, int feature,
			entry_reader *read, struct error *err)
{
	struct perf_section section = file->features[feature];
	size_t size = min(section.size, SECTION_SIZE_MAX);
	u8 *data __free(memory) = xcalloc(size + 1, 1);
	bool whole;

	if (read_at(file->fd, data, size, section.offset, err))
		return -1;
	whole = read_entries(names, data, size, read);
	if (size < section.size)
		notify(names->notice,
		       "simpleperf's symbols exceed the limit of %zu MiB, so some are left out",
		       SECTION_SIZE_MAX / MIB);
	else if (!whole)
		notify(names->notice,
		       "simpleperf's symbols are damaged, so some are left out: copy the file again");
	return 0;
}

int simpleperf_names_read(struct recorded_names *names, const struct perf_file *file,
			  struct error *err)
{
	return read_section(names, file, FEATURE_SIMPLEPERF_FILE, read_fixed, err) ?:
		       read_section(names, file, FEATURE_SIMPLEPERF_FILE2, read_message, err);
}
