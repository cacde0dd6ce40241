// SPDX-License-Identifier: MIT
#include "capture/images/code_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "image/elf.h"
#include "image/jit_function.h"

/* A sparse image keeps any section up to this size: debug links and the like. */
#define SMALL_SECTION (64 * KIB)

/*
 * Opens regular files only. The traced program chooses the path, and opening a device or a FIFO
 * could have side effects.
 */
static int open_regular(const char *path)
{
	int handle __free(fd) = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (handle < 0 || fstat(handle, &status) || !S_ISREG(status.st_mode))
		return -1;
	return open(path_of_fd(handle), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static int open_held(const struct code_mapping *mapping)
{
	return mapping->held ? fcntl(mapping->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

static int open_in_its_root(const struct code_mapping *mapping)
{
	return open_regular(path_of("/proc/%d/root%s", mapping->pid, mapping->name));
}

static int open_in_our_root(const struct code_mapping *mapping)
{
	return open_regular(mapping->name);
}

/* Needs less privilege than map_files. */
static int open_executable(const struct code_mapping *mapping)
{
	return open_regular(path_of("/proc/%d/exe", mapping->pid));
}

/* A loader may have shrunk the mapping since, so look for the entry that contains its start. */
static int search_mapped(const struct code_mapping *mapping)
{
	string_list paths __free(strings) =
		directory_find(path_of("/proc/%d/map_files", mapping->pid), "*-*");
	int fd = -1;

	vec_for_each(path, &paths) {
		char *dash;
		u64 start = strtoull(basename(*path), &dash, 16);

		if (fd < 0 && start <= mapping->start &&
		    mapping->start < strtoull(dash + 1, NULL, 16))
			fd = open_regular(*path);
	}
	return fd;
}

/* Entries are named START-END. */
static int open_mapped(const struct code_mapping *mapping)
{
	int fd = open_regular(path_of_mapped_file(mapping));

	return fd < 0 && errno == ENOENT ? search_mapped(mapping) : fd;
}

/* Every 64-bit process has the same vDSO, so copy ours. That works after the target exits too. */
static int open_vdso(const struct code_mapping *mapping)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const void *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	ssize_t size = mapping->end - mapping->start;
	int fd;

	if (!vdso || mapping->start <= UINT32_MAX || mapping->offset)
		return -1;
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (fd >= 0 && write(fd, vdso, size) != size) {
		close(fd);
		return -1;
	}
	return fd;
}

static struct file_version read_version(int fd, u64 *status_changed)
{
	struct stat status;

	if (fstat(fd, &status))
		return (struct file_version){ 0 };
	*status_changed = timespec_ns(status.st_ctim);
	return (struct file_version){ status.st_dev, status.st_ino, status.st_size,
				      timespec_ns(status.st_mtim) };
}

static bool has_bytes(int opened, const struct code_mapping *mapping,
		      const struct file_version *version, const u8 *bytes)
{
	int fd __free(fd) = opened;
	struct file_version found = read_version(fd, &(u64){ 0 });
	size_t size = mapping->end - mapping->start;
	u8 *contents __free(memory) = xcalloc(1, size);

	return !memcmp(&found, version, sizeof(found)) &&
	       pread(fd, contents, size, mapping->offset) >= 0 && !memcmp(contents, bytes, size);
}

bool code_file_has(const struct code_mapping *mapping, const struct file_version *version,
		   const u8 *bytes)
{
	return has_bytes(open_in_its_root(mapping), mapping, version, bytes) ||
	       has_bytes(open_in_our_root(mapping), mapping, version, bytes);
}

static void keep(struct code_file *file, u64 offset, u64 size)
{
	u64 limit = file->version.size;

	if (size && offset < limit)
		vec_push(&file->stored,
			 (struct extent){ offset, offset + min(size, limit - offset) });
}

static void keep_tables(struct code_file *file, Elf *elf)
{
	size_t segments = 0, sections = 0;
	Elf_Scn *section = NULL;
	GElf_Shdr about;
	GElf_Ehdr header;

	gelf_getehdr(elf, &header);
	elf_getphdrnum(elf, &segments);
	elf_getshdrnum(elf, &sections);
	keep(file, 0, sizeof(header));
	keep(file, header.e_phoff, segments * header.e_phentsize);
	keep(file, header.e_shoff, sections * header.e_shentsize);
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &about) && about.sh_type != SHT_NOBITS &&
		    (about.sh_type != SHT_PROGBITS || about.sh_size <= SMALL_SECTION ||
		     !strcmp(elf_section_name(elf, &about), ".gnu_debugdata")))
			keep(file, about.sh_offset, about.sh_size);
}

static int extent_order(const void *a, const void *b)
{
	return compare(((const struct extent *)a)->start, ((const struct extent *)b)->start);
}

static void merge_extents(struct code_file *file)
{
	size_t count = 0;

	vec_sort(&file->stored, extent_order);
	vec_for_each(next, &file->stored) {
		if (count && next->start <= file->stored.at[count - 1].end)
			file->stored.at[count - 1].end =
				max(file->stored.at[count - 1].end, next->end);
		else
			file->stored.at[count++] = *next;
	}
	file->stored.count = count;
}

static void read_layout(struct code_file *file, const struct elf_layout *layout)
{
	file->is_elf = true;
	file->build_id = layout->build_id;
	vec_for_each(segment, &layout->segments) {
		if (!segment->executable)
			continue;
		if (!file->code.end || segment->offset < file->code.start)
			file->code.start = segment->offset;
		file->code.end = max(file->code.end, segment->offset + segment->size);
	}
}

static enum ttr_image_state choose_extents(struct code_file *file, const struct image *image)
{
	Elf *elf __free(elf) = NULL;

	if (file->version.size <= CODE_FILE_WHOLE_MAX) {
		keep(file, 0, file->version.size);
		return TTR_IMAGE_WHOLE;
	}
	elf = image_open_elf(image);
	if (!elf)
		return TTR_IMAGE_UNREADABLE;
	keep(file, file->code.start, file->code.end - file->code.start);
	keep_tables(file, elf);
	merge_extents(file);
	return TTR_IMAGE_SPARSE;
}

/* Ignores a modification time in the future: a board's clock is often years behind its files. */
static bool written_since(const struct code_file *file, u64 time)
{
	u64 now = clock_ns(CLOCK_REALTIME), age = clock_now() - time;

	return file->version.modified <= now && now - file->version.modified < age;
}

static bool is_mapped_file(const struct code_file *file, const struct code_mapping *mapping)
{
	long generation = 0;

	if (mapping->build_id.size)
		return build_id_equal(&mapping->build_id, &file->build_id);
	/* Skip the device: on btrfs and overlayfs, stat() and the mapping report different ones. */
	if (mapping->inode != file->version.inode || written_since(file, mapping->time))
		return false;
	return ioctl(file->fd, FS_IOC_GETVERSION, &generation) || !mapping->generation ||
	       (u32)generation == mapping->generation;
}

enum ttr_image_state code_file_adopt(struct code_file *file, int fd)
{
	enum ttr_image_state state = TTR_IMAGE_UNREADABLE;
	struct image *image __free(image) = NULL;

	memset(file, 0, sizeof(*file));
	file->fd = fd;
	file->version = read_version(fd, &file->status_changed);
	image = fd < 0 ? NULL : image_open(path_of_fd(fd), ERROR_IGNORED);
	if (image && image_layout(image, ERROR_IGNORED))
		read_layout(file, image->layout);
	if (image)
		state = choose_extents(file, image);
	if (state == TTR_IMAGE_UNREADABLE)
		code_file_close(file);
	return state;
}

static enum ttr_image_state search(struct code_file *file, const struct code_mapping *mapping)
{
	static int (*const ways[])(const struct code_mapping *) = {
		open_held, open_in_its_root, open_in_our_root, open_mapped, open_executable,
	};
	/* Shared memory often has no path, and perf gives a build ID for an ELF file. */
	enum ttr_image_state failure = mapping->shared && !mapping->build_id.size ?
					       TTR_IMAGE_GENERATED :
					       TTR_IMAGE_UNREADABLE;

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		enum ttr_image_state state = code_file_adopt(file, ways[i](mapping));

		if (state == TTR_IMAGE_UNREADABLE)
			continue;
		/* A JIT can write code through a second mapping of the file at any time. */
		if (mapping->shared && !file->is_elf)
			failure = TTR_IMAGE_GENERATED;
		else if (is_mapped_file(file, mapping))
			return state;
		else if (ways[i] != open_executable && failure == TTR_IMAGE_UNREADABLE)
			failure = TTR_IMAGE_MISMATCHED;
		code_file_close(file);
	}
	return failure;
}

int code_file_hold(const struct code_mapping *mapping)
{
	int fd;

	if (!code_mapping_has_file(mapping))
		return -1;
	/* /proc/PID/map_files is the most reliable, but needs more privilege than the path. */
	fd = open_mapped(mapping);
	if (fd < 0)
		fd = open_in_its_root(mapping);
	/* Breaking a lease signals its holder, so choose a signal that is ignored by default. */
	if (fd >= 0 && !mapping->shared && !jitdump_is_named(mapping->name) &&
	    !fcntl(fd, F_SETSIG, SIGURG))
		fcntl(fd, F_SETLEASE, F_RDLCK);
	return fd;
}

enum ttr_image_state code_file_open(struct code_file *file, const struct code_mapping *mapping)
{
	*file = (struct code_file){ .fd = -1 };
	if (!strcmp(mapping->name, "[vdso]"))
		return code_file_adopt(file, open_vdso(mapping));
	if (jitdump_is_named(mapping->name))
		return TTR_IMAGE_NO_FILE;
	if (code_mapping_has_file(mapping))
		return search(file, mapping);
	return mapping->shared || code_mapping_is_anonymous(mapping) ? TTR_IMAGE_GENERATED :
								       TTR_IMAGE_NO_FILE;
}

bool code_file_changed(const struct code_file *file)
{
	struct file_version now = read_version(file->fd, &(u64){ 0 });

	return now.size != file->version.size || now.modified != file->version.modified;
}

int code_file_watch(const struct code_file *file, int inotify)
{

	return inotify_add_watch(inotify, path_of_fd(file->fd), IN_MODIFY);
}

void code_file_close(struct code_file *file)
{
	fd_close(file->fd);
	vec_free(&file->stored);
	file->fd = -1;
}
