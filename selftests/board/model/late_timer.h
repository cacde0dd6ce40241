/* SPDX-License-Identifier: GPL-2.0 */
/* The fault that holds back every CPU's timer interrupt until a sink has wrapped. */
#ifndef CORESIGHT_LATE_TIMER_H
#define CORESIGHT_LATE_TIMER_H

/* Call it once the CPUs' timers are wired to the interrupt controller. */
void late_timer_init(void);
void late_timer_release_soon(void);
/* sink is its name, always at the same address. */
void late_timer_note_write(const char *sink, size_t size, bool wrapped);

#endif
