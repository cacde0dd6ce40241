/* SPDX-License-Identifier: MIT */
/* Functions that begin and end with each kind of instruction that Linux steps or simulates. */
#define FUNCTION(name) .global name; .type name, %function; name:
#define END(name) .size name, . - name

	.text
FUNCTION(starts_with_adrp)
	adrp	x1, starts_with_adrp
	add	x0, x0, #1
	ret
END(starts_with_adrp)

/* Its exits are a conditional tail call, and a direct one. */
FUNCTION(starts_with_tbz)
	tbz	x0, #0, 1f
	add	x0, x0, #3
1:	tbnz	x0, #1, starts_with_adrp
	b	starts_with_adr
END(starts_with_tbz)

FUNCTION(starts_with_adr)
	adr	x1, 1f
	ldr	x1, [x1]
	add	x0, x0, x1
	adr	x16, starts_with_adrp
	br	x16
1:	.quad	0xd65f03c0d65f03c0	/* data that reads as two RETs */
END(starts_with_adr)

/* Sleeps @x2 times for the timespec at @x3. Its first instruction is the head of its loop. */
FUNCTION(starts_with_loop)
	mov	x0, x3
	mov	x1, #0
	mov	x8, #101		/* nanosleep */
	svc	#0
	subs	x2, x2, #1
	b.ne	starts_with_loop
	ret
END(starts_with_loop)

FUNCTION(jumps_to_loop)
	mov	x4, #0
	b	starts_with_loop
END(jumps_to_loop)

FUNCTION(jumps_to_library)
	mov	x4, #0
	b	usleep
END(jumps_to_library)

/* Jumps to one function or the other, and only the exits of the second can be probed. */
FUNCTION(jumps_to_either)
	cbnz	x2, 1f
	b	usleep
1:	b	starts_with_loop
END(jumps_to_either)

FUNCTION(slow_before_jump)
	stp	x29, x30, [sp, #-16]!
	bl	starts_with_loop
	ldp	x29, x30, [sp], #16
	b	getpid
END(slow_before_jump)

/* Linux can neither step nor simulate an exclusive load. */
FUNCTION(starts_with_ldxr)
	ldxr	x0, [x0]
	ret
END(starts_with_ldxr)

/* Overwrites its saved return address and frame pointer with @x0. */
FUNCTION(smash)
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	stp	x0, x0, [sp]
	ldp	x29, x30, [sp], #16
	ret
END(smash)

	.section .note.GNU-stack, "", %progbits
