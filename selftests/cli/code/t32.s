// SPDX-License-Identifier: MIT
// In the form of a64.s.
	.syntax unified
	.thumb
back:	b.n	ahead			// jump ahead
	b.w	far			// jump far
	beq.n	back			// jump ? back
	bne.w	far			// jump ? far
	cbz	r0, ahead		// jump ? ahead
	cbnz	r7, ahead		// jump ? ahead
	bl	back			// call back
	blx	arm			// call arm
	blx	r3			// call
	blx	arm			// call arm
	bx	r3			// jump
	bxj	r3			// jump
	mov	pc, r3			// jump
	add	pc, r3			// jump
	tbb	[pc, r0]		// jump
	tbh	[r1, r0, lsl #1]	// jump
	ldr	pc, [r0, #4]		// jump
	ldr	pc, [r0, #-4]		// jump
	ldr	pc, [r0, r1, lsl #2]	// jump
	ldr	pc, [pc, #-8]		// jump
	ldm	r0, {r1, pc}		// jump
	ldmdb	r0!, {r1, pc}		// jump
	bx	lr			// return
	mov	pc, lr			// return
	pop	{r4, pc}		// return
	pop	{r8, r9, pc}		// return
	ldr	pc, [sp], #4		// return
ahead:	subs	pc, lr, #4		// exception-return
	eret				// exception-return
	rfeia	sp!			// exception-return
	rfedb	r0			// exception-return
	svc	#0			// syscall
	itete	eq			// none
	moveq	r0, #1			// none
	addne.w	r0, r1, #1000		// none
	svceq	#0			// syscall ?
	bxne	lr			// return ?
	bx	lr			// return
	it	lt			// none
	bllt	back			// call ? back
	bl	back			// call back
	udf	#0			// none
	udf.w	#0			// none
	pld	[r0, #4]		// none
	pldw	[r0, #4]		// none
	push	{r4, lr}		// none
	mrs	r0, apsr		// none
	smc	#0			// none
	.space	0x50000
far:	bgt.w	back			// jump ? back
	b.w	back			// jump back
	.arm
	.balign	4
	.type	arm, %function
arm:	nop				// none
