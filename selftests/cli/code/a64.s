// SPDX-License-Identifier: MIT
// After each instruction: its kind, "?" if it is conditional, and the label that it leads to.
back:	b	far			// jump far
	bl	back			// call back
	b.ne	back			// jump ? back
	bc.ge	ahead			// jump ? ahead
	cbz	w0, back		// jump ? back
	cbnz	x30, far		// jump ? far
	tbz	w1, #0, ahead		// jump ? ahead
	tbnz	x1, #63, back		// jump ? back
	br	x30			// jump
	braa	x1, x2			// jump
	brab	x1, sp			// jump
	braaz	x1			// jump
	brabz	x1			// jump
	blr	x1			// call
	blraa	x1, x2			// call
	blrab	x1, x2			// call
	blraaz	x1			// call
	blrabz	x1			// call
	ret				// return
	ret	x1			// return
	retaa				// return
	retab				// return
	retaasppc back			// return
	retabsppc back			// return
	retaasppcr x2			// return
	retabsppcr x3			// return
	eret				// exception-return
	eretaa				// exception-return
	eretab				// exception-return
	svc	#0x1234			// syscall
ahead:	hvc	#0			// none
	smc	#0			// none
	brk	#0			// none
	autiasppc back			// none
	paciasp				// none
	bti	c			// none
	isb				// none
	wfit	x0			// none
	tstart	x0			// none
	csel	x0, x1, x2, eq		// none
	adr	x0, back		// none
	.space	0x40000
far:	nop				// none
