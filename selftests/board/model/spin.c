// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU takes YIELD and WFE for no-ops. Where guest CPUs outnumber the host's, one
 * that spins then keeps from running the very CPU that it waits for.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"

#define SPINS_PER_NAP 128
#define NAP_US 50

void HELPER(coresight_spin)(void)
{
	static __thread unsigned int spins;

	if (++spins % SPINS_PER_NAP == 0)
		g_usleep(NAP_US);
}
