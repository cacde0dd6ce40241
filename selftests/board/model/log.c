// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/lockable.h"
#include "qemu/units.h"

#include "log.h"
#include "log_format.h"

#define RUN_SIZE_MAX 20

struct cpu_log {
	struct log_record record; /* open while its count is not 0 */
	uint8_t runs[64 * KiB];
	uint64_t previous_end;
	uint64_t start, end; /* the open run, whose last instruction may yet fault */
	uint32_t last_insn;
};

static FILE *log_file;
static struct cpu_log *cpu_logs;

/* Where threads are inferred: the ID that each had when it was last traced. */
static GHashTable *threads;
static QemuMutex threads_lock;

static void log_check(bool succeeded)
{
	if (succeeded)
		return;
	error_report("cannot write the execution log: %s", strerror(errno));
	_exit(EXIT_FAILURE);
}

static void log_put_varint(struct cpu_log *log, uint64_t value)
{
	for (; value >= LOG_VARINT_MORE; value >>= 7)
		log->runs[log->record.size++] = value | LOG_VARINT_MORE;
	log->runs[log->record.size++] = value;
}

static void log_end_run(struct cpu_log *log)
{
	int64_t distance = (int64_t)(log->start - log->previous_end) / LOG_INSN_SIZE;

	if (log->start == log->end)
		return;
	log_put_varint(log, (uint64_t)distance << 1 ^ distance >> 63);
	log_put_varint(log, (log->end - log->start) / LOG_INSN_SIZE);
	log->previous_end = log->end;
	log->start = log->end;
}

static void log_write(const struct log_record *record, const void *data)
{
	flockfile(log_file);
	log_check(fwrite(record, sizeof(*record), 1, log_file) == 1 &&
		  fwrite(data, 1, record->size, log_file) == record->size);
	funlockfile(log_file);
}

static void log_end_record(struct cpu_log *log)
{
	struct log_record *record = &log->record;

	if (!record->count)
		return;
	log_end_run(log);
	log_write(record, log->runs);
	record->count = 0;
}

static void log_close(void)
{
	CPUState *cs;

	CPU_FOREACH(cs)
	{
		log_end_record(&cpu_logs[cs->cpu_index]);
	}
	log_check(fclose(log_file) == 0);
}

void log_open(const char *path, unsigned int nr_cpus, bool infer_threads)
{
	log_file = fopen(path, "w");
	log_check(log_file && fputs(LOG_MAGIC, log_file) != EOF);
	cpu_logs = g_new0(struct cpu_log, nr_cpus);
	qemu_mutex_init(&threads_lock);
	if (infer_threads)
		threads = g_hash_table_new(NULL, NULL);
	atexit(log_close);
}

void log_begin_part(const char *name)
{
	struct log_record record = { .kind = LOG_PART, .size = strlen(name) };

	if (log_file)
		log_write(&record, name);
}

bool log_is_open(void)
{
	return log_file;
}

static struct cpu_log *log_of(CPUARMState *env)
{
	return &cpu_logs[env_cpu(env)->cpu_index];
}

static unsigned int kernel_el(const CPUARMState *env)
{
	return env->cp15.hcr_el2 & HCR_E2H ? 2 : 1;
}

static uint32_t context_id(const CPUARMState *env)
{
	return env->cp15.contextidr_el[kernel_el(env)];
}

/*
 * If only the tracer writes CONTEXTIDR, it is stale whenever user code runs untraced.
 * A thread is then known by its kernel stack and its address space's ID.
 */
static uint32_t log_thread(CPUARMState *env, enum log_kind kind)
{
	unsigned int el = kernel_el(env);
	void *key = (void *)deposit64(env->cp15.ttbr1_el[el], 0, 48, env->sp_el[el]);

	if (!threads || arm_current_el(env))
		return context_id(env);

	QEMU_LOCK_GUARD(&threads_lock);
	if (kind == LOG_TRACED)
		g_hash_table_insert(threads, key, GUINT_TO_POINTER(context_id(env)));
	return GPOINTER_TO_UINT(g_hash_table_lookup(threads, key));
}

static void log_begin_record(CPUARMState *env, enum log_kind kind, uint8_t trace_id, uint64_t pc)
{
	struct cpu_log *log = log_of(env);

	log_end_record(log);
	log->record = (struct log_record){
		.address = pc,
		.context_id = log_thread(env, kind),
		.kind = kind,
		.cpu = env_cpu(env)->cpu_index,
		.trace_id = trace_id,
		.el = arm_current_el(env),
	};
	log->previous_end = pc;
	log->start = pc;
	log->end = pc;
}

/* The branch group of encodings, less its exception-generating and system instructions. */
static bool insn_is_branch(uint32_t insn)
{
	return (insn & 0x1c000000) == 0x14000000 && (insn & 0xfe000000) != 0xd4000000;
}

static bool log_last_was_at(const struct cpu_log *log, uint64_t pc)
{
	return log->record.count && log->start != log->end && log->end - LOG_INSN_SIZE == pc;
}

void log_instruction(CPUARMState *env, uint8_t trace_id, uint64_t pc, uint32_t insn)
{
	struct cpu_log *log = log_of(env);
	const struct log_record *record = &log->record;

	/* QEMU abandons and restarts some loads and stores. Only a branch can follow itself. */
	if (log_last_was_at(log, pc) && !insn_is_branch(insn))
		return;
	if (!record->count || record->kind != LOG_TRACED || record->el != arm_current_el(env) ||
	    record->context_id != context_id(env) ||
	    record->size > sizeof(log->runs) - 2 * RUN_SIZE_MAX)
		log_begin_record(env, LOG_TRACED, trace_id, pc);
	if (pc != log->end) {
		log_end_run(log);
		log->start = pc;
	}
	log->end = pc + LOG_INSN_SIZE;
	log->last_insn = insn;
	log->record.count++;
}

void log_untraced_block(CPUARMState *env, uint64_t pc)
{
	struct cpu_log *log = log_of(env);

	if (!log->record.count || log->record.kind != LOG_UNTRACED)
		log_begin_record(env, LOG_UNTRACED, 0, pc);
	log->record.count++;
}

/* An instruction that the exception will return to did not complete, unless it jumped there. */
void log_exception(CPUARMState *env, bool is_trap)
{
	struct cpu_log *log = log_of(env);

	if (log_last_was_at(log, env->pc) && (is_trap || !insn_is_branch(log->last_insn))) {
		log->end -= LOG_INSN_SIZE;
		log->record.count--;
	}
	log_end_record(log);
}

void log_flush(CPUARMState *env)
{
	log_end_record(log_of(env));
}
