/* SPDX-License-Identifier: MIT */
/* The frame of bare.sh's bare-metal programs. Offsets are the manuals', not the model's. */

#define FUNNEL		0x0b000000
#define ETF		0x0b010000
#define ETB		0x0b010000
#define REPLICATOR	0x0b020000
#define ETR		0x0b030000
#define TPIU		0x0b040000
#define FUNNEL1		0x0b050000
#define ETM0		0x0b100000
#define ETM1		0x0b110000
#define BUFFER		0x41000000
#define BUFFER_SIZE	0x1000

#define CLAIMSET	0xfa0
#define CLAIMCLR	0xfa4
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
#define TRCPDCR		0x310
#define TRCPDSR		0x314
#define TRCACVR0	0x400
#define TRCACATR0	0x480
#define TRCPDCR_PU	0x8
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
#define FFSR		0x300
#define FFCR		0x304
#define STS_TMCREADY	2
#define FULL		0x1
#define READY		0x4
#define MEMERR		0x20
#define FTSTOPPED	0x2
#define FLUSHMAN	0x40
#define FFCR_FORMAT	0x3
#define FFCR_STOP	0x1043

#define TRBLIMITR_E	1
#define TRFCR_E1TRE	2
#define PSCI_SYSTEM_OFF	0x84000008
#define PSCI_CPU_SUSPEND 0xc4000001
#define PSCI_CPU_OFF	0x84000002
#define PSCI_CPU_ON	0xc4000003
#define PSCI_AFFINITY_INFO 0xc4000004
#define AFFINITY_OFF	1
#define POWER_DOWN	0x10000

#define GICD		0x08000000
#define GICR		0x080a0000
#define GICR_SGI	0x080b0000
#define GICR_WAKER	0x014
#define GICR_IGROUPR0	0x080
#define GICR_ISENABLER0	0x100
#define GICR_ISPENDR0	0x200
#define TIMER_PPI	27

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

	/* Leaves the model's answer in x1. */
	.macro	boardctl, command
	.pushsection .data
	.balign	128
.Lmessage\@:
	.asciz	"\command"
	.balign	128
	.popsection
	ldr	x0, =.Lmessage\@
	msr	S3_3_C11_C0_0, x0
	ldr	x1, [x0, 120]
	.endm

	/* The model ends the run at a command that it does not know, and names it. */
	.macro	holds, what, mask, value
	ldr	w2, =\mask
	ldr	w3, =\value
	and	w1, w1, w2
	cmp	w1, w3
	b.eq	.Lmet\@
	boardctl unmet:\what
.Lmet\@:
	.endm

	.macro	expect, device, offset, mask, value
	get	\device, \offset
	holds	\offset, \mask, \value
	.endm

	.macro	fired, kind, times
	boardctl "fired \kind"
	holds	\kind, 0xffffffff, \times
	.endm

	/* About two bytes of trace for each round. */
	.macro	work, rounds
	ldr	x4, =\rounds
1:	adr	x5, 2f
	br	x5
2:	subs	x4, x4, 1
	b.ne	1b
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

	.macro	ete_start
	.irp	zeroed, oslar_el1, trcconfigr, trceventctl0r, trceventctl1r, trcstallctlr, \
		trcsyncpr, trcviiectlr, trcvissctlr
	msr	\zeroed, xzr
	.endr
	mov	x1, TRCVICTLR_ALL
	msr	trcvictlr, x1
	mov	x1, TRFCR_E1TRE
	msr	trfcr_el1, x1
	mov	x1, 1
	msr	trctraceidr, x1
	msr	trcprgctlr, x1
	isb
	.endm

	.macro	range, first, last
	unlock	ETM0
	.irp	zeroed, TRCACVR0+4, TRCACVR0+12, TRCACATR0, TRCACATR0+8
	put	ETM0, (\zeroed), 0
	.endr
	put	ETM0, TRCACVR0, \first
	put	ETM0, (TRCACVR0 + 8), \last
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

	.macro	etb_start
	unlock	ETB
	put	ETB, RWP, 0
	put	ETB, FFCR, FFCR_FORMAT
	put	ETB, CTL, 1
	.endm

	.macro	fifo_start, tmc
	unlock	\tmc
	put	\tmc, MODE, 2
	put	\tmc, FFCR, FFCR_FORMAT
	put	\tmc, CTL, 1
	.endm

	.macro	funnel_start, funnel
	unlock	\funnel
	put	\funnel, 0, 0xff
	.endm

	/* From the first funnel to the ETR. */
	.macro	path_start
	funnel_start FUNNEL
	fifo_start ETF
	etr_start
	.endm

	.macro	gic_start
	put	GICD, 0, 0x12
	put	GICR, GICR_WAKER, 0
	put	GICR_SGI, GICR_IGROUPR0, 0xffffffff
	put	GICR_SGI, GICR_ISENABLER0, 0xffffffff
	msr	ICC_PMR_EL1, x1
	mov	x1, 1
	msr	ICC_IGRPEN1_EL1, x1
	.endm

	/* SGI 0, to CPU 0. */
	.macro	ipi
	mov	x1, 1
	msr	ICC_SGI1R_EL1, x1
	.endm

	/* An interrupt is pending, so the CPU wakes at once, though its interface is off. */
	.macro	power_down
	gic_start
	msr	ICC_IGRPEN1_EL1, xzr
	ipi
	ldr	x0, =PSCI_CPU_SUSPEND
	mov	x1, POWER_DOWN
	adr	x2, 3f
	mov	x3, 0
	hvc	0
	boardctl unmet:resume
3:
	.endm

	.macro	cpu1_on_and_off
	ldr	x0, =PSCI_CPU_ON
	mov	x1, 1
	adr	x2, 2f
	hvc	0
1:	await	BUFFER, 0, 0
	ldr	x0, =PSCI_AFFINITY_INFO
	mov	x1, 1
	mov	x2, 0
	hvc	0
	cmp	x0, AFFINITY_OFF
	b.ne	1b
	b	3f
2:	put	BUFFER, 0, 1
	ldr	x0, =PSCI_CPU_OFF
	hvc	0
3:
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
