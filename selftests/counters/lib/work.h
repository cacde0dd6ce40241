/* SPDX-License-Identifier: MIT */
/* Work of a known size. Each kind is in two functions, for samples to tell apart. */
#ifndef COUNTERS_WORK_H
#define COUNTERS_WORK_H

#include <stdbool.h>
#include <stdint.h>

#define TURN_INSTRUCTIONS 500

/* Each runs @turns times TURN_INSTRUCTIONS instructions. */
void spin_major(uint64_t turns);
void spin_minor(uint64_t turns);

/* Each takes @faults page faults on *@page, which it maps if it is NULL. */
void fault_major(char **page, uint64_t faults);
void fault_minor(char **page, uint64_t faults);

bool is_in_major(uint64_t address);
bool is_in_minor(uint64_t address);

#endif
