/* SPDX-License-Identifier: MIT */
/* The code of a traced Linux kernel: a copy of /proc/kcore, or else vmlinux and the modules. */
#ifndef INPUT_KERNEL_H
#define INPUT_KERNEL_H

#include "image/kallsyms.h"
#include "input/search.h"

/* Where `export --format perf` puts a dump of the kernel's memory, by its first address. */
#define KERNEL_DUMP_FORMAT "/kernel/text_%" PRIx64

struct kernel {
	struct search *search;
	char *kcore_directory; /* with kcore and kallsyms in it; or NULL */
	bool sampled; /* the kernel has samples, so its symbols are useful even without code */
	struct image *kcore; /* once it is mapped */
	struct image *vmlinux;
	u64 relocation;	      /* of @vmlinux */
	struct table exports; /* the symbols of @vmlinux, at their link addresses */
};

void kernel_init(struct kernel *kernel, struct search *search);
void kernel_free(struct kernel *kernel);

/*
 * The kernel's text ran from @start to @end, and @symbol was at @address, which is zero if the
 * recorder was not allowed to know.
 */
int kernel_map_text(struct kernel *kernel, u64 start, u64 end, const char *symbol, u64 address,
		    struct error *err);
void kernel_map_module(struct kernel *kernel, u64 start, u64 end, const char *path,
		       const struct build_id *id);

/* Returns the run-time address of the global kernel symbol @name, or zero. */
typedef u64 module_resolve_fn(void *context, const char *name);

/* Maps the code of a .ko file as Linux's loader placed and linked it, from @start up to @end. */
void module_map(struct machine *machine, struct image *image, u64 start, u64 end,
		module_resolve_fn *resolve, void *context);

#endif
