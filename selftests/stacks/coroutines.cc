// SPDX-License-Identifier: MIT
/*
 * The same four coroutines, with each way to switch stacks. All go through one function, so a
 * switch always seems to return to its caller. Two of them cannot be told apart.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>

#define FUNCTION __attribute__((noipa))
#define ROUNDS 10
#define STACK_SIZE (1 << 17)

enum way {
	BY_LIBC,
	BY_RETURN,
	BY_JUMP, /* and a coroutine begins at a label with no symbol */
	BY_CALL, /* to begin a coroutine, and then by return */
	BY_LONGJMP,
	BY_INLINE,
};

struct context {
	void *registers[14]; /* x19 to x30, then sp, and where to go on */
	void (*entry)(void);
	char *stack; /* until it has begun */
	ucontext_t libc;
	jmp_buf jump;
};

extern "C" {
void switch_by_return(context *from, context *to);
void switch_by_jump(context *from, context *to);
void start_by_call(context *from, char *sp, void (*entry)(void));
void spin(long turns); /* two instructions for each, and one to return */
}

asm(R"(
	.macro function name
	.type \name, %function
\name:
	.endm
	.macro each_pair op, base
	\op x19, x20, [\base]
	\op x21, x22, [\base, 16]
	\op x23, x24, [\base, 32]
	\op x25, x26, [\base, 48]
	\op x27, x28, [\base, 64]
	\op x29, x30, [\base, 80]
	.endm
	.macro save
	each_pair stp, x0
	mov x9, sp
	str x9, [x0, 96]
	.endm
	.macro restore
	ldr x9, [x1, 96]
	mov sp, x9
	each_pair ldp, x1
	.endm

	.pushsection .text
function switch_by_return
	save
	restore
	ret
function switch_by_jump
	save
	restore
	cbz x30, 1f
	br x30
1:	adr x9, 2f
	br x9
2:	blr x19
function start_by_call
	save
	mov sp, x1
	blr x2
function spin
	subs x0, x0, 1
	b.ne spin
	ret
	.popsection
)");

static context scheduler, *current;
static volatile int sink;

static void prepare_libc(context *to)
{
	getcontext(&to->libc);
	to->libc.uc_stack = { to->stack, 0, STACK_SIZE };
	makecontext(&to->libc, to->entry, 0);
}

static inline __attribute__((always_inline)) void switch_inline(context *from, context *to)
{
	register context *x0 asm("x0") = from, *x1 asm("x1") = to;

	asm volatile("save; adr x9, 1f; str x9, [x0, 104]; restore; ldr x9, [x1, 104]; br x9; 1:"
		     : "+r"(x0), "+r"(x1)
		     :
		     : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
		       "x14", "x15", "x16", "x17", "x18", "cc", "memory");
}

template <way WAY> FUNCTION void transfer(context *from, context *to)
{
	char *top = to->stack ? to->stack + STACK_SIZE : NULL;

	if (top) {
		prepare_libc(to);
		to->registers[0] = to->registers[13] = (void *)to->entry;
		to->registers[11] = WAY == BY_JUMP ? NULL : (void *)to->entry;
		to->registers[12] = top;
		to->stack = NULL;
	}
	if (WAY == BY_LIBC)
		swapcontext(&from->libc, &to->libc);
	else if (WAY == BY_CALL && top)
		start_by_call(from, top, to->entry);
	else if (WAY == BY_RETURN || WAY == BY_CALL)
		switch_by_return(from, to);
	else if (WAY == BY_JUMP)
		switch_by_jump(from, to);
	else if (WAY == BY_INLINE)
		switch_inline(from, to);
	else if (_setjmp(from->jump))
		return;
	else if (top)
		setcontext(&to->libc);
	else
		_longjmp(to->jump, 1);
}

template <way WAY> FUNCTION void yield(void)
{
	transfer<WAY>(current, &scheduler);
}

template <way WAY> FUNCTION void wait_and_throw(void)
{
	yield<WAY>();
	throw 1;
}

template <way WAY> FUNCTION void thrower(void)
{
	for (;;) {
		try {
			wait_and_throw<WAY>();
		} catch (int) {
			sink = raise(SIGUSR1);
		}
	}
}

template <way WAY> FUNCTION void wait_and_jump(jmp_buf back)
{
	yield<WAY>();
	_longjmp(back, 1);
}

template <way WAY> FUNCTION void jumper(void)
{
	jmp_buf back;

	for (;;)
		if (!_setjmp(back))
			wait_and_jump<WAY>(back);
}

template <way WAY> FUNCTION void wait_and_spin(void)
{
	yield<WAY>();
	spin(10000);
}

template <way WAY> FUNCTION void twin(void)
{
	for (;;)
		wait_and_spin<WAY>();
}

template <way WAY> FUNCTION void resume(context *which)
{
	current = which;
	transfer<WAY>(&scheduler, which);
}

template <way WAY> FUNCTION void schedule(void)
{
	void (*const entries[])(void) = { thrower<WAY>, jumper<WAY>, twin<WAY>, twin<WAY> };
	static context all[4];

	for (int i = 0; i < 4; i++) {
		all[i].entry = entries[i];
		all[i].stack = (char *)malloc(STACK_SIZE);
	}
	for (int i = 0; i < 4 * ROUNDS; i++)
		resume<WAY>(&all[i % 4]);
}

FUNCTION static void on_signal(int)
{
	sink = 1;
}

int main(void)
{
	signal(SIGUSR1, on_signal);
	schedule<BY_LIBC>();
	schedule<BY_RETURN>();
	schedule<BY_JUMP>();
	schedule<BY_CALL>();
	schedule<BY_LONGJMP>();
	schedule<BY_INLINE>();
	return 0;
}
