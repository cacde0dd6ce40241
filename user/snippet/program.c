// SPDX-License-Identifier: MIT
/*
 * The harness is written first, and the user's lines go into reserved subsections afterwards. This
 * stops the user's directives, such as .intel_syntax, from affecting the harness.
 */
/* Writes the program that measures a snippet. */
#include "snippet/plan.h"

#include <sys/syscall.h>

#define PLACEHOLDER_VALUE 1 /* safe to divide by */

/* The user's part N is subsection 2N + 1, and the harness continues in 2N + 2. */
enum user_part {
	PART_SETUP,
	PART_SHORT,
	PART_LONG,
	PART_CHECK,
	PART_COUNT
};

static const char *const label_names[LABEL_COUNT] = {
	[LABEL_SYSTEM] = "bench.system",
	[LABEL_PREPARE] = "bench.prepare",
	[LABEL_BEGIN] = "bench.begin",
	[LABEL_SHORT] = "bench.short",
	[LABEL_LONG] = "bench.long",
	[LABEL_SHORT_CHAIN] = "bench.short_chain",
	[LABEL_LONG_CHAIN] = "bench.long_chain",
	[LABEL_CHECK] = "bench.check",
	[LABEL_CHECK_BODY] = "bench.check.body",
	[LABEL_STOP] = "bench.stop",
	[LABEL_COPY] = ".Lbench.copy",
	[LABEL_COPY_END] = ".Lbench.copy_end",
};

static void write_label(FILE *out, enum label label)
{
	fprintf(out, "%s:\n", label_names[label]);
}

static void reserve_part(FILE *out, enum user_part part)
{
	fprintf(out, ".text %d\n", 2 * part + 2);
}

/* The assembler records a line only when it changes, so emit a nop on another line first. */
static void enter_part(FILE *out, enum user_part part)
{
	write_line_mark(out, HARNESS_FILE, 1);
	fprintf(out, ".text %d; nop\n", 2 * PART_COUNT);
	fprintf(out, ".set " SUBSECTION_SYMBOL ", %d; .text " SUBSECTION_SYMBOL "\n", 2 * part + 1);
}

/* Writes `MACRO REGISTER, `. */
static void begin_macro(FILE *out, const struct plan *plan, const char *macro, unsigned int general)
{
	fprintf(out, "%s ", macro);
	write_register(out, plan->snippet->harness->placeholders, general);
	fputs(", ", out);
}

static void set_general(FILE *out, const struct plan *plan, unsigned int number, u64 value)
{
	begin_macro(out, plan, "bench_set", number);
	fprintf(out, "%#" PRIx64 "\n", value);
}

static void write_call(FILE *out, int number, u64 a, u64 b, u64 c, u64 d)
{
	fprintf(out, "bench_call %d, %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 "\n",
		number, a, b, c, d);
}

static void read_usage(FILE *out, u64 reading)
{
	write_call(out, SYS_getrusage, RUSAGE_THREAD, reading + offsetof(struct reading, usage), 0,
		   0);
}

static void read_counters(FILE *out, const struct plan *plan, u64 reading)
{
	for (unsigned int i = 0; i < plan->groups; i++)
		write_call(out, SYS_read, CHILD_FD_GROUPS + i,
			   reading + offsetof(struct reading, groups[i]),
			   sizeof(struct group_reading), 0);
}

static void read_time(FILE *out, u64 reading)
{
	write_call(out, SYS_clock_gettime, CLOCK_MONOTONIC_RAW,
		   reading + offsetof(struct reading, time), 0, 0);
}

static void end_run(FILE *out, const struct plan *plan)
{
	read_time(out, area_address(plan, after));
	read_counters(out, plan, area_address(plan, after));
	read_usage(out, area_address(plan, after));
	fputs("bench_next\n", out);
}

/* The load faults if the processor lacks the register, so attribute it to the directive. */
static void load_register(FILE *out, const struct plan *plan, const struct register_value *value)
{
	fputs(".pushsection .bench.values, \"a\"\n.balign 16\n2:\n", out);
	for (size_t i = 0; i < value->reg.family->size; i++)
		fprintf(out, ".byte %u\n", value->bytes[i]);
	fputs(".popsection\n", out);
	begin_macro(out, plan, "bench_set", plan->snippet->harness->pointer);
	fputs("2b\n", out);
	write_line_mark(out, plan->snippet->name, value->line);
	write_pattern(out, value->reg.family->load, value->reg.number);
	putc('\n', out);
	write_line_mark(out, HARNESS_FILE, 1);
}

static void start_slot(FILE *out, const struct plan *plan, const struct slot *slot, u64 *general)
{
	for (unsigned int group = 0; group < plan->expansion.groups; group++) {
		if (slot->placeholder->bank == BANK_GENERAL) {
			general[slot->registers[group]] = PLACEHOLDER_VALUE;
		} else {
			write_pattern(out, slot->placeholder->zero, slot->registers[group]);
			putc('\n', out);
		}
	}
}

/* The general registers come last, because the others are loaded through them. */
static void set_registers(FILE *out, const struct plan *plan)
{
	const struct harness *harness = plan->snippet->harness;
	u64 general[BANK_SIZE] = { 0 };

	general[harness->stack_pointer] = plan->stack;
	general[harness->scratch_pointer] = plan->scratch;
	set_general(out, plan, harness->stack_pointer, plan->stack);
	fputs("bench_reset\n", out);
	vec_for_each(slot, &plan->expansion.slots)
		start_slot(out, plan, slot, general);
	vec_for_each(value, &plan->snippet->registers) {
		const struct register_family *family = value->reg.family;

		if (family->load)
			load_register(out, plan, value);
		else
			memcpy((u8 *)&general[value->reg.number] + family->offset, value->bytes,
			       family->size < sizeof(u32) ? family->size : sizeof(u64));
	}
	for (unsigned int i = 0; i < harness->general_count; i++)
		set_general(out, plan, i, general[i]);
}

static void write_preparation(FILE *out, const struct plan *plan)
{
	write_label(out, LABEL_PREPARE);
	vec_for_each(region, &plan->regions) {
		if (region->refill)
			write_call(out, SYS_pread64, CHILD_FD_MEMORY, region->address, region->size,
				   plan->memory_size + region->offset);
	}
	set_registers(out, plan);
	reserve_part(out, PART_SETUP);
	fputs("bench_save\n", out);
	write_label(out, LABEL_BEGIN);
	read_usage(out, area_address(plan, before));
	read_counters(out, plan, area_address(plan, before));
	read_time(out, area_address(plan, before));
	fputs("bench_next\n", out);
}

static void begin_loop(FILE *out, const struct plan *plan, enum label label, int counter, u64 count)
{
	if (counter >= 0)
		set_general(out, plan, counter, count);
	fprintf(out, ".balign %d\n%s.body:\n", CACHE_LINE, label_names[label]);
}

static void end_loop(FILE *out, const struct plan *plan, enum label label, int counter)
{
	fprintf(out, "%s.end:\n", label_names[label]);
	if (counter < 0)
		return;
	begin_macro(out, plan, "bench_loop", counter);
	fprintf(out, "%s.body\n", label_names[label]);
}

/* All runs start at the same offset in a cache line, so that they have the same padding. */
static void begin_run(FILE *out, const struct plan *plan, enum label label, enum user_part part)
{
	fprintf(out, ".balign %d\n", CACHE_LINE);
	write_label(out, label);
	fputs("bench_restore\n", out);
	begin_loop(out, plan, label, plan->loop_register, plan->iterations);
	reserve_part(out, part);
}

static void write_run(FILE *out, const struct plan *plan, enum label label, enum user_part part)
{
	begin_run(out, plan, label, part);
	end_loop(out, plan, label, plan->loop_register);
	end_run(out, plan);
}

static void write_chain(FILE *out, const struct plan *plan, enum label label, int length)
{
	int counter = plan->snippet->harness->loop_register;

	fprintf(out, ".balign %d\n", CACHE_LINE);
	write_label(out, label);
	begin_loop(out, plan, label, counter, CHAIN_ITERATIONS);
	fprintf(out, ".rept %d\nbench_add\n.endr\n", length);
	end_loop(out, plan, label, counter);
	end_run(out, plan);
}

static void write_area(FILE *out, const struct plan *plan)
{
	fprintf(out, ".set bench.cursor, %#" PRIx64 "\n", area_address(plan, cursor));
	fprintf(out, ".set bench.saved, %#" PRIx64 "\n", area_address(plan, saved));
	fprintf(out, ".set bench.scalable, %d\n", plan->expansion.scalable);
	fputs(".section .bench, \"aw\"\n", out);
	for (size_t i = 0; i < LABEL_COUNT; i++)
		fprintf(out, ".quad %s\n", label_names[i]);
	fprintf(out, ".zero %zu\n", sizeof(struct area) - offsetof(struct area, cursor));
}

static void write_harness(FILE *out, const struct plan *plan)
{
	write_line_mark(out, HARNESS_FILE, 1);
	fputs(plan->snippet->harness->macros, out);
	write_area(out, plan);
	fputs(".text\n", out);
	write_preparation(out, plan);
	write_run(out, plan, LABEL_SHORT, PART_SHORT);
	write_run(out, plan, LABEL_LONG, PART_LONG);
	begin_run(out, plan, LABEL_CHECK, PART_CHECK);
	fprintf(out, ".globl %s\n", label_names[LABEL_STOP]);
	write_label(out, LABEL_STOP);
	fputs("bench_trap\n", out);
	write_label(out, LABEL_SYSTEM);
	fputs("bench_system\nbench_trap\n", out);
	write_chain(out, plan, LABEL_SHORT_CHAIN, CHAIN_LENGTH);
	write_chain(out, plan, LABEL_LONG_CHAIN, 2 * CHAIN_LENGTH);
}

static void write_copies(FILE *out, const struct plan *plan, enum user_part part, u64 first,
			 u64 end)
{
	enter_part(out, part);
	for (u64 copy = first; copy < end; copy++)
		expansion_write_copy(out, &plan->expansion, copy);
}

void program_write_source(FILE *out, const struct plan *plan)
{
	write_harness(out, plan);
	enter_part(out, PART_SETUP);
	expansion_write_setup(out, &plan->expansion);
	enter_part(out, PART_SHORT);
	write_label(out, LABEL_COPY);
	write_copies(out, plan, PART_SHORT, 0, 1);
	enter_part(out, PART_SHORT);
	write_label(out, LABEL_COPY_END);
	write_copies(out, plan, PART_SHORT, 1, plan->copies);
	write_copies(out, plan, PART_LONG, plan->copies, 3 * plan->copies);
	if (plan->loop_register >= 0)
		write_copies(out, plan, PART_CHECK, 3 * plan->copies, 4 * plan->copies);
}

/* The data has pages of its own, because a store near running code is very slow. */
void program_write_script(FILE *out, const struct plan *plan)
{
	fprintf(out,
		"ENTRY(%s)\n"
		"PHDRS { code PT_LOAD; data PT_LOAD; area PT_LOAD; stack PT_GNU_STACK FLAGS(6); }\n"
		"SECTIONS {\n"
		"	.text %#" PRIx64 " : { *(.text .text.* .rodata .rodata.*) } :code\n"
		"	.data ALIGN(CONSTANT(MAXPAGESIZE)) : { *(.data .data.* .bss .bss.* COMMON) } :data\n"
		"	.bench %#" PRIx64 " : { *(.bench) *(.bench.values) } :area\n"
		"	/DISCARD/ : { *(.note.* .eh_frame) }\n"
		"}\n",
		label_names[LABEL_STOP], plan->code, plan->area);
}
