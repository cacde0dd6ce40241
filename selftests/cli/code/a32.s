// SPDX-License-Identifier: MIT
// In the form of a64.s.
	.arm
back:	b	far			// jump far
	ble	back			// jump ? back
	bl	back			// call back
	blcs	far			// call ? far
	blx	thumb			// call thumb
	blx	r3			// call
	blxne	lr			// call ?
	bx	r3			// jump
	bxj	r3			// jump
	bx	lr			// return
	bxeq	lr			// return ?
	mov	pc, lr			// return
	mov	pc, r0			// jump
	lsl	pc, lr, #1		// jump
	mvn	pc, #0xf000		// jump
	addls	pc, pc, r0, lsl #2	// jump ?
	sub	pc, r0, #63		// jump
	pop	{r4, pc}		// return
	popgt	{pc}			// return ?
	ldr	pc, [sp], #8		// return
	ldmdb	r11, {r4, r11, sp, pc}	// return
	ldm	r0, {r1, pc}		// jump
	ldr	pc, [r12, #8]!		// jump
	ldr	pc, [r0, r1, lsl #2]	// jump
	ldr	pc, back		// jump
	movs	pc, lr			// exception-return
	subs	pc, lr, #4		// exception-return
	ldm	sp!, {r0, pc}^		// exception-return
	rfeia	sp!			// exception-return
	eret				// exception-return
	svc	#0			// syscall
	svcne	#1			// syscall ?
	push	{r4, pc}		// none
	str	pc, [r0]		// none
	ldm	sp, {r0, lr}^		// none
	mov	r0, pc			// none
	cmp	pc, #0			// none
	msr	cpsr_c, #0x13		// none
	msr	cpsr_c, r0		// none
	pld	[r0]			// none
	sdiv	r0, r1, r2		// none
	smmul	r0, r1, r2		// none
	stl	r0, [r1]		// none
	vmrs	APSR_nzcv, fpscr	// none
	wfi				// none
	.space	0x40000
far:	nop				// none
	.thumb
	nop				// none
	.thumb_func
thumb:	nop				// none
