// SPDX-License-Identifier: GPL-2.0
#include <linux/compat.h>
#include <linux/kprobes.h>
#include <linux/mman.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include <asm/cpufeature.h>
#include <asm/esr.h>
#include <asm/unistd.h>

#include "probes.h"
#include "scan.h"
#include "tickets.h"
#include "watch.h"

/* Each is for a thread between a probe and its return to user space. */
#define ERRANDS 2048
#define NO_REGISTER 31

/* Each process has these bits. */
enum process_flag {
	SCANNED,     /* the code that it had before the session has been reported */
	NEW_PROGRAM, /* it began during the session, and so has never seen CTR_EL0.DIC set */
	TRAPPED,     /* it has writable code, so its cache flushes are trapped */
	COPIED,	     /* the copies under its ID are its own, and not a former program's */
	PROCESS_FLAGS
};

/* What a thread has to do before it resumes. */
struct errand {
	struct tt_ticket ticket;
	struct tt_scan scan; /* its end is zero if there is nothing to scan */
	bool starts_traps;
	u8 cache_type_register; /* the one that CTR_EL0 was read into, or NO_REGISTER */
};

struct watch_cpu {
	pid_t target;
	u64 traps;   /* the bits of SCTLR_EL1 that must be clear */
	u64 cleared; /* those of them that the kernel had set */
};

struct watch_probe {
	struct kprobe kprobe;
	struct tt_code_watch *watch;
};

static int probe_flush(struct kprobe *kprobe, struct pt_regs *regs);
static int probe_move(struct kprobe *kprobe, struct pt_regs *regs);
static int probe_write(struct kprobe *kprobe, struct pt_regs *regs);
static int probe_cache_type(struct kprobe *kprobe, struct pt_regs *regs);

static const struct {
	const char *symbol;
	kprobe_pre_handler_t handler;
} probes[] = {
	{ "user_cache_maint_handler", probe_flush },
	{ "copy_vma", probe_move },
	{ "access_remote_vm", probe_write },
	{ "ctr_read_handler", probe_cache_type },
};

struct tt_code_watch {
	const unsigned long *traced;
	unsigned long *flags;
	bool hides_dic;
	struct watch_cpu __percpu *cpus;
	struct watch_probe probes[ARRAY_SIZE(probes)];
	unsigned int probe_count;
	struct tt_code_copies copies;

	atomic_t issued;
	raw_spinlock_t lock; /* protects the fields below */
	struct tt_tickets pool;
	struct errand errands[ERRANDS];
};

static unsigned long flag_bit(pid_t pid, enum process_flag flag)
{
	return (unsigned long)pid * PROCESS_FLAGS + flag;
}

static bool watch_has(const struct tt_code_watch *watch, pid_t pid, enum process_flag flag)
{
	return test_bit(flag_bit(pid, flag), watch->flags);
}

/* Returns true if the current process did not have it yet. */
static bool watch_set(struct tt_code_watch *watch, enum process_flag flag)
{
	return !watch_has(watch, current->tgid, flag) &&
	       !test_and_set_bit(flag_bit(current->tgid, flag), watch->flags);
}

/* Linux emulates the instructions that these bits trap, since some errata need the same. */
static void watch_set_traps(struct tt_code_watch *watch, pid_t target)
{
	struct watch_cpu *cpu = this_cpu_ptr(watch->cpus);
	u64 traps = 0, sctlr;

	cpu->target = target;
	if (target && watch->hides_dic)
		traps |= SCTLR_EL1_UCT;
	if (target && watch_has(watch, target, TRAPPED))
		traps |= SCTLR_EL1_UCI;
	if (traps == cpu->traps)
		return;
	sctlr = read_sysreg(sctlr_el1) | cpu->cleared;
	cpu->traps = traps;
	cpu->cleared = sctlr & traps;
	/* The return to user space synchronizes this. */
	write_sysreg(sctlr & ~traps, sctlr_el1);
}

static void watch_refresh_traps(void *data)
{
	struct tt_code_watch *watch = data;

	watch_set_traps(watch, this_cpu_ptr(watch->cpus)->target);
}

static bool has_runnable_sibling(void)
{
	struct task_struct *thread;
	bool found = false;

	rcu_read_lock();
	for_each_thread(current, thread) {
		found = thread != current && task_is_running(thread);
		if (found)
			break;
	}
	rcu_read_unlock();
	return found;
}

static void watch_scan(struct tt_code_watch *watch, struct tt_scan scan)
{
	/* A 32-bit program flushes with a system call. */
	scan.sees_flushes = !is_compat_task() &&
			    (!watch->hides_dic || watch_has(watch, current->tgid, NEW_PROGRAM));
	scan.contended = scan.cause == TT_SCAN_FLUSHED && has_runnable_sibling();
	if (!watch_has(watch, current->tgid, COPIED)) {
		tt_code_copies_drop(&watch->copies, 0, TASK_SIZE_64);
		watch_set(watch, COPIED);
	}
	tt_scan_run(&scan, &watch->copies);
}

static void errand_do(struct tt_code_watch *watch, const struct errand *errand)
{
	bool is_new = !watch_has(watch, current->tgid, SCANNED);
	struct pt_regs *user = current_pt_regs();

	if (errand->cache_type_register != NO_REGISTER)
		user->regs[errand->cache_type_register] &= ~BIT(CTR_EL0_DIC_SHIFT);
	/* The traps come first, so that the scan sees any change that they do not. */
	if (errand->starts_traps ||
	    (is_new && tt_scan_finds_writable_code() && watch_set(watch, TRAPPED)))
		on_each_cpu(watch_refresh_traps, watch, true);
	if (is_new) {
		watch_scan(watch, (struct tt_scan){ TT_SCAN_MAPPED, 0, TASK_SIZE_64 });
		watch_set(watch, SCANNED);
	}
	if (errand->scan.end)
		watch_scan(watch, errand->scan);
}

static void watch_put(struct tt_code_watch *watch)
{
	if (atomic_dec_and_test(&watch->issued))
		wake_up_var(&watch->issued);
}

static void errand_run(struct callback_head *work)
{
	struct errand *issued = container_of(work, struct errand, ticket.work), errand;
	struct tt_code_watch *watch = container_of(issued->ticket.pool, struct tt_code_watch, pool);

	raw_spin_lock_irq(&watch->lock);
	errand = *issued;
	tt_ticket_return(&issued->ticket);
	raw_spin_unlock_irq(&watch->lock);
	if (!(current->flags & PF_EXITING) && test_bit(current->tgid, watch->traced))
		errand_do(watch, &errand);
	watch_put(watch);
}

/* Returns the errand of @task, which is on this CPU, or NULL if none is spare. */
static struct errand *watch_errand(struct tt_code_watch *watch, struct task_struct *task)
{
	struct tt_ticket *ticket;
	struct errand *errand;
	unsigned long flags;

	raw_spin_lock_irqsave(&watch->lock, flags);
	ticket = tt_tickets_find(&watch->pool, task);
	if (!ticket && !(task->flags & PF_EXITING)) {
		ticket = tt_tickets_issue(&watch->pool, task);
		if (ticket) {
			errand = container_of(ticket, struct errand, ticket);
			errand->scan = (struct tt_scan){};
			errand->starts_traps = false;
			errand->cache_type_register = NO_REGISTER;
			atomic_inc(&watch->issued);
		}
	}
	raw_spin_unlock_irqrestore(&watch->lock, flags);
	return ticket ? container_of(ticket, struct errand, ticket) : NULL;
}

/* One system call may change several mappings, so the range grows to cover them all. */
static struct errand *watch_add_scan(struct tt_code_watch *watch, enum tt_scan_cause cause,
				     unsigned long start, unsigned long size)
{
	struct errand *errand = watch_errand(watch, current);
	struct tt_scan *scan;

	if (!errand) {
		tt_code_copies_lose(&watch->copies);
		return NULL;
	}
	scan = &errand->scan;
	scan->cause = max(scan->cause, cause);
	scan->start = min(scan->end ? scan->start : ULONG_MAX, start & PAGE_MASK);
	scan->end = max(scan->end, PAGE_ALIGN(start + size));
	return errand;
}

void tt_code_watch_switch(struct tt_code_watch *watch, struct task_struct *target)
{
	if (!watch)
		return;
	if (target && (target->flags & PF_KTHREAD || !target->mm))
		target = NULL;
	watch_set_traps(watch, target ? target->tgid : 0);
	/* This can wait for a later switch, so it leaves errands for the probes that cannot. */
	if (target && !watch_has(watch, target->tgid, SCANNED) &&
	    atomic_read(&watch->issued) < ERRANDS / 2)
		watch_errand(watch, target);
}

void tt_code_watch_fork(struct tt_code_watch *watch, pid_t parent, pid_t child)
{
	for (int flag = 0; watch && flag < PROCESS_FLAGS; flag++)
		assign_bit(flag_bit(child, flag), watch->flags,
			   flag != COPIED && watch_has(watch, parent, flag));
}

void tt_code_watch_exec(struct tt_code_watch *watch)
{
	for (int flag = 0; watch && flag < PROCESS_FLAGS; flag++)
		assign_bit(flag_bit(current->tgid, flag), watch->flags,
			   flag == SCANNED || flag == NEW_PROGRAM);
}

/*
 * Linux reports a whole mapping, after merging it with its neighbours, and that may be a JIT's
 * whole cache. If the system call says which addresses it changes, this narrows the range to those.
 */
static void narrow_to_call(unsigned long *start, unsigned long *end)
{
	const struct pt_regs *user = current_pt_regs();
	unsigned long address = untagged_addr(user->orig_x0);

	if (is_compat_task() || !(user->syscallno == __NR_mprotect ||
				  (user->syscallno == __NR_mmap && user->regs[3] & MAP_FIXED)))
		return;
	if (address < *end && address + user->regs[1] > *start) {
		*start = max(*start, address);
		*end = min_t(u64, *end, address + user->regs[1]);
	}
}

bool tt_code_watch_map(struct tt_code_watch *watch, const struct vm_area_struct *vma)
{
	bool writable = tt_code_is_writable(vma->vm_flags), copied, starts_traps;
	unsigned long start = vma->vm_start, end = vma->vm_end;
	struct errand *errand;

	if (!watch)
		return false;
	copied = watch_has(watch, current->tgid, COPIED) &&
		 tt_code_copies_exist(&watch->copies, vma->vm_start, vma->vm_end);
	if (!writable && !copied && !vma->anon_vma)
		return false;
	/* The mmap lock is held, so a child cannot get the mapping without the flag. */
	starts_traps = writable && watch_set(watch, TRAPPED);
	/* The reader starts afresh with all of a private file's mapping. */
	if (!vma->vm_file || vma->vm_flags & VM_MAYSHARE)
		narrow_to_call(&start, &end);
	errand = watch_add_scan(watch, TT_SCAN_MAPPED, start, end - start);
	if (errand)
		errand->starts_traps |= starts_traps;
	return copied && !vma->vm_file && vma->anon_vma;
}

/* Returns NULL unless the current process is a target. */
static struct tt_code_watch *probe_watch(struct kprobe *kprobe)
{
	struct tt_code_watch *watch = container_of(kprobe, struct watch_probe, kprobe)->watch;

	return current->mm && test_bit(current->tgid, watch->traced) ? watch : NULL;
}

/* user_cache_maint_handler(esr, user registers) */
static int probe_flush(struct kprobe *kprobe, struct pt_regs *regs)
{
	unsigned long esr = regs_get_kernel_argument(regs, 0), address;
	struct tt_code_watch *watch = probe_watch(kprobe);

	if (!watch || FIELD_GET(ESR_ELx_SYS64_ISS_CRM_MASK, esr) != ESR_ELx_SYS64_ISS_CRM_IC_IVAU)
		return 0;
	address = untagged_addr(pt_regs_read_reg(current_pt_regs(), ESR_ELx_SYS64_ISS_RT(esr)));
	if (address < TASK_SIZE_64)
		watch_add_scan(watch, TT_SCAN_FLUSHED, address, 1);
	return 0;
}

/* ctr_read_handler(esr, user registers). A program that sees DIC set does not flush by address. */
static int probe_cache_type(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct tt_code_watch *watch = probe_watch(kprobe);
	struct errand *errand = watch ? watch_errand(watch, current) : NULL;

	if (errand) {
		errand->cache_type_register =
			ESR_ELx_SYS64_ISS_RT(regs_get_kernel_argument(regs, 0));
	} else if (watch) {
		clear_bit(flag_bit(current->tgid, NEW_PROGRAM), watch->flags);
		tt_code_copies_lose(&watch->copies);
	}
	return 0;
}

/* The reader marks these addresses as modified, which must not affect the trace before now. */
static void watch_rewrite(struct tt_code_watch *watch, enum tt_scan_cause cause,
			  unsigned long start, unsigned long size)
{
	tt_swap_fence(watch->copies.swap);
	watch_add_scan(watch, cause, start, size);
}

/* copy_vma(pointer to the old VMA, new address, size, ...), which only mremap() calls. */
static int probe_move(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct vm_area_struct **vma = (void *)regs_get_kernel_argument(regs, 0);
	struct tt_code_watch *watch = probe_watch(kprobe);

	if (watch && (*vma)->vm_flags & VM_EXEC)
		watch_rewrite(watch, TT_SCAN_MOVED, regs_get_kernel_argument(regs, 1),
			      regs_get_kernel_argument(regs, 2));
	return 0;
}

/* access_remote_vm(mm, address, buffer, size, flags), as for a write to /proc/self/mem. */
static int probe_write(struct kprobe *kprobe, struct pt_regs *regs)
{
	unsigned long address = untagged_addr(regs_get_kernel_argument(regs, 1));
	struct tt_code_watch *watch = probe_watch(kprobe);

	if (watch && (void *)regs_get_kernel_argument(regs, 0) == current->mm &&
	    regs_get_kernel_argument(regs, 4) & FOLL_WRITE && address < TASK_SIZE_64)
		watch_rewrite(watch, TT_SCAN_REWRITTEN, address,
			      (u32)regs_get_kernel_argument(regs, 3));
	return 0;
}

static int watch_attach(struct tt_code_watch *watch, struct tt_error *err)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		struct watch_probe *probe = &watch->probes[watch->probe_count];
		int ret;

		if (probes[i].handler == probe_cache_type && !watch->hides_dic)
			continue;
		probe->watch = watch;
		probe->kprobe.symbol_name = probes[i].symbol;
		probe->kprobe.pre_handler = probes[i].handler;
		ret = tt_kprobe_attach(&probe->kprobe, err);
		if (ret)
			return ret;
		watch->probe_count++;
	}
	return 0;
}

void tt_code_watch_stop(struct tt_code_watch *watch)
{
	struct kprobe *kprobes[ARRAY_SIZE(probes)];

	if (!watch)
		return;
	for (unsigned int i = 0; i < watch->probe_count; i++)
		kprobes[i] = &watch->probes[i].kprobe;
	WRITE_ONCE(watch->copies.stopping, true);
	unregister_kprobes(kprobes, watch->probe_count);
	for (unsigned int i = 0; i < ERRANDS; i++) {
		if (tt_ticket_revoke(&watch->errands[i].ticket))
			watch_put(watch);
	}
	wait_var_event(&watch->issued, !atomic_read(&watch->issued));
	tt_code_copies_destroy(&watch->copies);
	free_percpu(watch->cpus);
	kvfree(watch->flags);
	kvfree(watch);
}

struct tt_code_watch *tt_code_watch_start(struct tt_swap *swap, struct tt_code_log *log,
					  const unsigned long *traced, struct tt_error *err)
{
	struct tt_code_watch *watch = kvzalloc(sizeof(*watch), GFP_KERNEL | __GFP_NOWARN);
	int ret;

	if (!watch)
		return ERR_PTR(-ENOMEM);
	watch->traced = traced;
	watch->hides_dic = read_sanitised_ftr_reg(SYS_CTR_EL0) & BIT(CTR_EL0_DIC_SHIFT);
	watch->copies.swap = swap;
	watch->copies.log = log;
	tt_code_copies_init(&watch->copies);
	raw_spin_lock_init(&watch->lock);
	for (unsigned int i = 0; i < ERRANDS; i++)
		tt_tickets_add(&watch->pool, &watch->errands[i].ticket, errand_run);

	watch->flags = kvcalloc(BITS_TO_LONGS(flag_bit(PID_MAX_LIMIT, 0)), sizeof(long),
				GFP_KERNEL | __GFP_NOWARN);
	watch->cpus = alloc_percpu(struct watch_cpu);
	ret = watch->flags && watch->cpus ? watch_attach(watch, err) : -ENOMEM;
	if (!ret)
		return watch;
	tt_code_watch_stop(watch);
	return ERR_PTR(ret);
}
