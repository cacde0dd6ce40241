/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records the address of each instruction that completes. It has its own hook
 * in translated code, and shares with the encoder only whether trace is on.
 */
#ifndef CORESIGHT_LOG_H
#define CORESIGHT_LOG_H

#include "cpu.h"

/* infer_threads: the kernel does not keep the thread's ID in CONTEXTIDR. */
void log_open(const char *path, unsigned int nr_cpus, bool infer_threads);
void log_begin_part(const char *name);
bool log_is_open(void);
void log_instruction(CPUARMState *env, uint8_t trace_id, uint64_t pc, uint32_t insn);
void log_untraced_block(CPUARMState *env, uint64_t pc);
void log_exception(CPUARMState *env, bool is_trap);
void log_flush(CPUARMState *env);

#endif
