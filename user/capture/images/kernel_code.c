// SPDX-License-Identifier: MIT
#include "capture/images/kernel_code.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <linux/bpf.h>
#include <unistd.h>

#include "capture/images/kernel_elf.h"
#include "image/kallsyms.h"
#include "perf/abi.h"

#define BPF_FUNCTIONS_MAX 256 /* the verifier's limit for one program */

struct live_kernel {
	int fd;
	Elf *elf;
	struct kernel_symbols symbols;
	kernel_regions regions;
};

static int open_kcore(struct live_kernel *kcore, struct error *err)
{
	kcore->fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC);
	if (kcore->fd < 0)
		return fail(err, "cannot read the kernel's code from /proc/kcore: %m; %s",
			    errno == ENOENT ? "CONFIG_PROC_KCORE is needed" :
					      "run as root, on a kernel that is not locked down");
	elf_version(EV_CURRENT);
	kcore->elf = elf_begin(kcore->fd, ELF_C_READ, NULL);
	return 0;
}

static void add_region(struct live_kernel *kcore, const char *name, u64 start, u64 end)
{
	struct kernel_region region = { start, end, "" };

	snprintf(region.name, sizeof(region.name), "%s", name);
	if (start && start < end)
		vec_push(&kcore->regions, region);
}

/* A kprobe runs the instruction that it replaced out of line, in a kprobe_insn_page. */
static void find_kernel(struct live_kernel *kcore)
{
	u64 start = 0;

	vec_for_each(symbol, &kcore->symbols.all) {
		if (!strcmp(symbol->name, "_stext"))
			start = symbol->address;
		else if (!strcmp(symbol->name, "_etext"))
			add_region(kcore, KERNEL_NAME, start, symbol->address);
		else if (!strcmp(symbol->name, "kprobe_insn_page"))
			add_region(kcore, "[kprobes]", symbol->address,
				   symbol->address + getpagesize());
	}
}

static int region_order(const void *a, const void *b)
{
	return compare(((const struct kernel_region *)a)->start,
		       ((const struct kernel_region *)b)->start);
}

static void find_regions(struct live_kernel *kcore)
{
	kernel_regions *regions = &kcore->regions;

	find_kernel(kcore);
	kernel_symbols_find_modules(&kcore->symbols, regions);
	vec_sort(regions, region_order);
	for (size_t i = 1; i < regions->count; i++)
		regions->at[i - 1].end = min(regions->at[i - 1].end, regions->at[i].start);
}

static bool read_memory(const struct live_kernel *kcore, u64 address, u8 *to, size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(kcore->elf, i, &segment); i++) {
		u64 within = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz &&
		    size <= segment.p_filesz - within)
			return pread(kcore->fd, to, size, segment.p_offset + within) ==
			       (ssize_t)size;
	}
	errno = ENXIO;
	return false;
}

static int copy_region(const struct live_kernel *kcore, const struct kernel_region *region)
{
	size_t size = region->end - region->start;
	u8 *code __free(memory) = xcalloc(1, size);
	GElf_Ehdr header;

	if (!gelf_getehdr(kcore->elf, &header) || !read_memory(kcore, region->start, code, size))
		return -1;
	return kernel_elf_make(
		&(struct kernel_text){ header.e_machine, region->start, region->end, code },
		&kcore->symbols);
}

static int store_regions(const struct live_kernel *kcore, struct timeline *timeline,
			 struct error *err)
{
	vec_for_each(region, &kcore->regions) {
		struct change change = {
			.type = TTR_MAP,
			.map = { region->start, region->end, KERNEL_ELF_TEXT_OFFSET,
				 .pid = TTR_NONE },
			.code_end = region->end,
		};
		int fd = copy_region(kcore, region);

		if (fd < 0)
			return fail(err,
				    "cannot copy %s from /proc/kcore: %m; look in the kernel log",
				    region->name);
		change.map.image = image_store_adopt(&timeline->images, region->name, fd).number;
		timeline_change(timeline, &change);
	}
	return 0;
}

static void store_generated(const struct live_kernel *kcore, struct timeline *timeline, u64 start,
			    u64 size)
{
	const struct kernel_symbol *symbol = kernel_symbols_from(&kcore->symbols, start);
	bool named = symbol != kernel_symbols_from(&kcore->symbols, start + 1);
	struct jit_function function = { .start = start,
					 .size = size,
					 .pid = TTR_NONE,
					 .name = named ? symbol->name : "bpf_prog",
					 .image = BPF_IMAGE_NAME };
	u8 *code __free(memory) = NULL;

	if (!jit_extent_is_valid(start, size))
		return;
	code = xcalloc(1, size);
	if (!read_memory(kcore, start, code, size))
		return;
	if (!timeline->names_only)
		timeline_code(timeline, 0, TTR_NONE, (struct extent){ start, start + size },
			      (struct code_report){ .kind = CODE_NEW_BYTES, .fenced = true }, code);
	else if (size <= JIT_CODE_MAX)
		function.code = code;
	names_write(&timeline->names, &function);
}

/* A program's symbol does not give its size, and what follows it may be any of the kernel's data.
 */
static void store_bpf_program(const struct live_kernel *kcore, struct timeline *timeline, int fd)
{
	u64 starts[BPF_FUNCTIONS_MAX];
	u32 sizes[BPF_FUNCTIONS_MAX];
	struct bpf_prog_info info = { .nr_jited_ksyms = BPF_FUNCTIONS_MAX,
				      .nr_jited_func_lens = BPF_FUNCTIONS_MAX,
				      .jited_ksyms = (uintptr_t)starts,
				      .jited_func_lens = (uintptr_t)sizes };
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	request.info.bpf_fd = fd;
	request.info.info_len = sizeof(info);
	request.info.info = (uintptr_t)&info;
	if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof(request)) ||
	    !info.jited_ksyms || !info.jited_func_lens)
		return;
	for (u32 i = 0; i < min(info.nr_jited_ksyms, BPF_FUNCTIONS_MAX); i++)
		store_generated(kcore, timeline, starts[i], sizes[i]);
}

static void store_bpf(const struct live_kernel *kcore, struct timeline *timeline)
{
	const u64 page = getpagesize();
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	while (!syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &request, sizeof(request))) {
		int fd __free(fd) = -1;

		request.start_id = request.next_id;
		request.next_id = 0;
		fd = syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &request, sizeof(request));
		if (fd >= 0)
			store_bpf_program(kcore, timeline, fd);
	}
	/* A trampoline ends at the next symbol, and is no longer than a page. */
	vec_for_each(symbol, &kcore->symbols.all) {
		u64 size = symbol == vec_last(&kcore->symbols.all) ?
				   page :
				   symbol[1].address - symbol->address;

		if (symbol->module &&
		    !strncmp(symbol->name, "bpf_trampoline_", strlen("bpf_trampoline_")) &&
		    !strcmp(symbol->module, BPF_IMAGE_NAME))
			store_generated(kcore, timeline, symbol->address, min(size, page));
	}
}

int kernel_code_hold(void)
{
	return perf_event_open((struct perf_event_attr){ PERF_ATTR_DUMMY, .disabled = 1 }, 0, -1,
			       -1);
}

int kernel_code_read(u64 address, u8 *to, size_t size, struct error *err)
{
	struct live_kernel kcore = { 0 };
	int ret = 0;

	if (open_kcore(&kcore, err))
		return -1;
	if (!read_memory(&kcore, address, to, size))
		ret = fail(err, "cannot read its code from /proc/kcore: %m");
	elf_end(kcore.elf);
	close(kcore.fd);
	return ret;
}

int kernel_code_store(struct timeline *timeline, struct error *err)
{
	struct live_kernel kcore = { 0 };
	int ret;

	if (open_kcore(&kcore, err))
		return -1;
	ret = kernel_symbols_read(&kcore.symbols, err);
	if (!ret) {
		find_regions(&kcore);
		ret = store_regions(&kcore, timeline, err);
		store_bpf(&kcore, timeline);
	}
	vec_free(&kcore.regions);
	kernel_symbols_free(&kcore.symbols);
	elf_end(kcore.elf);
	close(kcore.fd);
	return ret;
}
