/* SPDX-License-Identifier: MIT */
/* The frame of rules_test.sh's bare-metal programs. Offsets are the manuals', not the model's. */

#define FUNNEL		0x0b000000
#define ETF		0x0b010000
#define REPLICATOR	0x0b020000
#define ETR		0x0b030000
#define ETM0		0x0b100000
#define ETM1		0x0b110000
#define BUFFER		0x41000000
#define BUFFER_SIZE	0x1000

#define LAR		0xfb0
#define LAR_KEY		0xc5acce55

#define TRCPRGCTLR	0x004
#define TRCSTATR	0x00c
#define TRCCONFIGR	0x010
#define TRCEVENTCTL0R	0x020
#define TRCEVENTCTL1R	0x024
#define TRCSTALLCTLR	0x02c
#define TRCSYNCPR	0x034
#define TRCCCCTLR	0x038
#define TRCTRACEIDR	0x040
#define TRCVICTLR	0x080
#define TRCVIIECTLR	0x084
#define TRCVISSCTLR	0x088
#define TRCOSLAR	0x300
#define TRCSTATR_IDLE	0
#define TRCCONFIGR_CCI	0x10
#define TRCCONFIGR_DA	0x10000
#define TRCVICTLR_ALL	0x201

#define RSZ		0x004
#define STS		0x00c
#define RRD		0x010
#define RRP		0x014
#define RWP		0x018
#define CTL		0x020
#define MODE		0x028
#define DBALO		0x118
#define FFCR		0x304
#define STS_TMCREADY	2
#define FFCR_FORMAT	0x3
#define FFCR_STOP	0x1043

#define TRBLIMITR_E	1
#define PSCI_SYSTEM_OFF	0x84000008

	.arch	armv9-a

	.macro	put, device, offset, value
	ldr	x0, =\device
	ldr	w1, =\value
	str	w1, [x0, \offset]
	.endm

	.macro	get, device, offset
	ldr	x0, =\device
	ldr	w1, [x0, \offset]
	.endm

	.macro	await, device, offset, bit
1:	get	\device, \offset
	tbz	w1, \bit, 1b
	.endm

	.macro	unlock, device
	put	\device, LAR, LAR_KEY
	.endm

	/* A valid configuration, with one register then overwritten. */
	.macro	etm_start, etm, offset=TRCCONFIGR, value=0
	unlock	\etm
	.irp	zeroed, TRCOSLAR, TRCCONFIGR, TRCEVENTCTL0R, TRCEVENTCTL1R, TRCSTALLCTLR, \
		TRCSYNCPR, TRCVIIECTLR, TRCVISSCTLR
	put	\etm, \zeroed, 0
	.endr
	put	\etm, TRCTRACEIDR, 1
	put	\etm, TRCVICTLR, TRCVICTLR_ALL
	put	\etm, \offset, \value
	put	\etm, TRCPRGCTLR, 1
	isb
	.endm

	.macro	etm_stop, etm
	put	\etm, TRCPRGCTLR, 0
	await	\etm, TRCSTATR, TRCSTATR_IDLE
	.endm

	.macro	etr_start, base=BUFFER
	unlock	ETR
	put	ETR, RSZ, (BUFFER_SIZE / 4)
	put	ETR, MODE, 0
	put	ETR, DBALO, (\base)
	put	ETR, FFCR, FFCR_FORMAT
	put	ETR, CTL, 1
	.endm

	.macro	etr_stop
	put	ETR, FFCR, FFCR_STOP
	await	ETR, STS, STS_TMCREADY
	.endm

	.macro	trbe_start, pointer
	ldr	x0, =BUFFER
	msr	TRBBASER_EL1, x0
	ldr	x0, =\pointer
	msr	TRBPTR_EL1, x0
	ldr	x0, =BUFFER + BUFFER_SIZE + TRBLIMITR_E
	msr	TRBLIMITR_EL1, x0
	.endm

	.global	_start
_start:
#include "statements.S"
	ldr	w0, =PSCI_SYSTEM_OFF
	hvc	0
