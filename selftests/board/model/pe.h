/* SPDX-License-Identifier: GPL-2.0 */
/* Follows each processing element from waypoint to waypoint, for its trace unit and the log. */
#ifndef CORESIGHT_PE_H
#define CORESIGHT_PE_H

#include "etm.h"

#define PE_MAX 8

void pe_attach(struct etm *etm);
struct etm *pe_etm(CPUARMState *env);
/* The CPU calls firmware, which is not traced and will not return to the caller. */
void pe_enter_firmware(CPUARMState *env);

#endif
