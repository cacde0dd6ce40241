// SPDX-License-Identifier: MIT
#include "capture/names/kernel_names.h"

#include "base/thread.h"
#include "format/functions.h"
#include "target/kernel_symbols.h"

struct loaded_code {
	u64 time;
	struct extent addresses;
};

void kernel_names_seek(struct kernel_names *kernel, u64 time, struct extent addresses)
{
	struct loaded_code *last = kernel->waiting.count ? vec_last(&kernel->waiting) : NULL;

	if (last && last->time == time && last->addresses.end == addresses.start)
		last->addresses.end = addresses.end;
	else
		vec_push(&kernel->waiting, (struct loaded_code){ time, addresses });
}

static void find_in(struct kernel_names *kernel, const struct kernel_symbols *symbols,
		    const struct loaded_code *code)
{
	const struct kernel_symbol *symbol = kernel_symbols_from(symbols, code->addresses.start);
	const struct kernel_symbol *last = kernel_symbols_from(symbols, code->addresses.end);

	for (; symbol < last; symbol++) {
		u64 end = symbol + 1 < last ? symbol[1].address : code->addresses.end;
		struct jit_function function = {
			code->time, symbol->address,	  end - symbol->address,
			TTR_NONE,   .name = symbol->name, .image = symbol->module
		};

		if (symbol->function && symbol->module &&
		    jit_extent_is_valid(function.start, function.size))
			vec_push(&kernel->found, function_to_record(&function));
	}
}

static void *search(void *context)
{
	struct kernel_names *kernel = context;
	struct kernel_symbols symbols;

	if (!kernel_symbols_read(&symbols, ERROR_IGNORED))
		vec_for_each(code, &kernel->sought)
			find_in(kernel, &symbols, code);
	kernel_symbols_free(&symbols);
	kernel->sought.count = 0;
	return NULL;
}

static void write_found(struct kernel_names *kernel, struct names *names)
{
	struct jit_function function;

	vec_for_each(record, &kernel->found) {
		function_from_record(*record, &function);
		names_write(names, &function);
		free(*record);
	}
	kernel->found.count = 0;
}

void kernel_names_update(struct kernel_names *kernel, struct names *names, bool wait)
{
	if (kernel->busy && (wait ? pthread_join : pthread_tryjoin_np)(kernel->thread, NULL))
		return;
	kernel->busy = false;
	write_found(kernel, names);
	if (!kernel->waiting.count)
		return;
	swap(kernel->sought, kernel->waiting);
	kernel->busy = !wait && !thread_start(&kernel->thread, search, kernel);
	if (kernel->busy)
		return;
	search(kernel);
	write_found(kernel, names);
}

void kernel_names_free(struct kernel_names *kernel)
{
	if (kernel->busy)
		pthread_join(kernel->thread, NULL);
	vec_for_each(record, &kernel->found)
		free(*record);
	vec_free(&kernel->found);
	vec_free(&kernel->sought);
	vec_free(&kernel->waiting);
}
