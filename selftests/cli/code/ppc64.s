# SPDX-License-Identifier: MIT
# After each instruction: its kind, "?" if it is conditional, and the label that it leads to.
	.set	low, 0x100
back:	b	far			# jump far
	bl	back			# call back
	ba	low			# jump low
	bla	low			# call low
	bnl	back			# jump ? back
	bnll	back			# call ? back
	beq+	7, ahead		# jump ? ahead
	bne-	back			# jump ? back
	blta	low			# jump ? low
	bdnz	back			# jump ? back
	bdzt	2, ahead		# jump ? ahead
	bc	20, 0, back		# jump back
	bcl	20, 31, ahead		# call ahead
	bcl	20, 31, .+4		# none
ahead:	blr				# return
	beqlr				# return ?
	bgtlr+	1			# return ?
	bdnzlr				# return ?
	blrl				# call
	bnelrl				# call ?
	bctr				# jump
	bsoctr	2			# jump ?
	bctrl				# call
	beqctrl				# call ?
	btar				# jump
	btarl				# call
	bctar	12, 2			# jump ?
	sc				# syscall
	sc	1			# syscall
	scv	0			# syscall
	rfid				# exception-return
	hrfid				# exception-return
	urfid				# exception-return
	rfscv				# exception-return
	rfebb	1			# exception-return
	rfi				# exception-return
	rfci				# exception-return
	rfmci				# exception-return
	rfdi				# exception-return
	rfgi				# exception-return
	bcdadd.	1, 2, 3, 0		# none
	bpermd	1, 2, 3			# none
	brinc	1, 2, 3			# none
	brh	1, 2			# none
	brw	1, 2			# none
	brd	1, 2			# none
	isync				# none
	trap				# none
	.balign	64, 0
	paddi	3, 0, 0x12345678, 0	# none
	pld	4, 8(5)			# none
	b	back			# jump back
	.space	0x10000
far:	blr				# return
