# SPDX-License-Identifier: MIT
# After each instruction: its kind, "?" if it is conditional, and the label that it leads to.
back:	jmp	far			# jump far
	jmp	back			# jump back
	call	back			# call back
	jne	back			# jump ? back
	jo	far			# jump ? far
	jg,pt	back			# jump ? back
	loop	back			# jump ? back
	loopne	back			# jump ? back
	jrcxz	back			# jump ? back
	jecxz	back			# jump ? back
	xbegin	far			# jump ? far
	xabort	$1			# none
	bnd jmp	far			# jump far
	addr32 call far			# call far
	jmp	*%rax			# jump
	notrack jmp *(%r8,%r9,8)	# jump
	ljmp	*(%rax)			# jump
	call	*far(%rip)		# call
	lcall	*8(%rsp)		# call
	incl	(%rax)			# none
	pushq	(%rax)			# none
	ret				# return
	ret	$8			# return
	rep ret				# return
	lretq				# return
	syscall				# syscall
	sysenter			# syscall
	int	$0x80			# syscall
	int	$0x21			# none
	int3				# none
	ud2				# none
	iretq				# exception-return
	sysretq				# exception-return
	sysexitq			# exception-return
	uiret				# exception-return
	endbr64				# none
	lock cmpxchg %edx, (%rdi)	# none
	xacquire lock incl %fs:16	# none
	rep stosq			# none
	fstcw	(%rsp)			# none
	fwait				# none
	movabs	0x1122334455667788, %al	# none
	vpgatherdd 64(%rax,%zmm1,4), %zmm2{%k1}	# none
	vcmpps	$1, %ymm1, %ymm2, %ymm3	# none
	.space	200, 0x90
far:	ret				# return
