// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "code.h"
#include "need.h"

#define MARKER_PAGE ((void *)__start_marker_text)
/* A marker is one return. */
#define MARKER_SIZE 4

int code_copy(void)
{
	int copy = memfd_create("markers", 0);

	NEED(write(copy, MARKER_PAGE, getpagesize()) == getpagesize());
	return copy;
}

void code_replace(int copy, enum code_method method)
{
	const int code = PROT_READ | PROT_EXEC;
	size_t size = getpagesize();

	if (method == CODE_UNMAP_THEN_MAP)
		NEED(!munmap(MARKER_PAGE, size));
	NEED(mmap(MARKER_PAGE, size, method == CODE_MAP_THEN_PROTECT ? PROT_READ : code,
		  MAP_PRIVATE | MAP_FIXED, copy, 0) == MARKER_PAGE);
	if (method == CODE_MAP_THEN_PROTECT)
		NEED(!mprotect(MARKER_PAGE, size, code));
}

void code_map(int copy)
{
	NEED(mmap(NULL, getpagesize(), PROT_EXEC, MAP_PRIVATE, copy, 0) != MAP_FAILED);
}

static struct tracetool_filter filter_at(uint64_t start, int fd)
{
	return (struct tracetool_filter){ .start = start, .end = start + MARKER_SIZE, .fd = fd };
}

struct tracetool_filter filter_by_address(enum marker marker)
{
	return filter_at((uintptr_t)markers[marker], TRACETOOL_NO_FILE);
}

struct tracetool_filter filter_in_copy(enum marker marker, int copy)
{
	return filter_at((uintptr_t)markers[marker] - (uintptr_t)MARKER_PAGE, copy);
}

struct tracetool_filter filter_in_program(enum marker marker, const char *path)
{
	uint64_t address = (uintptr_t)markers[marker];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf64_Ehdr file;
	Elf64_Phdr segment;

	NEED(read(fd, &file, sizeof(file)) == sizeof(file) &&
	     lseek(fd, file.e_phoff, SEEK_SET) > 0);
	do
		NEED(file.e_phnum-- && read(fd, &segment, sizeof(segment)) == sizeof(segment));
	while (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz);
	return filter_at(address - segment.p_vaddr + segment.p_offset, fd);
}
