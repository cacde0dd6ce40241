// SPDX-License-Identifier: MIT
/*
 * Runs a KVM guest whose user code is at the address of one of this program's functions. Any trace
 * of the guest would decode as that function.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define RUNS 20
#define MEMORY_SIZE 0x20000
#define PSTATE_EL0_MASKED 0x3c0

/* It counts down, and leaves the guest by writing to address zero, where there is no memory. */
static const uint32_t guest_code[] = {
	0xd2800c81, /* 1: mov x1, 100 */
	0xf1000421, /* 2: subs x1, x1, 1 */
	0x54ffffe1, /*    b.ne 2b */
	0xb9000021, /*    str w1, [x1] */
	0x17fffffc, /*    b 1b */
};

static int request(int fd, unsigned long number, void *argument)
{
	int result = ioctl(fd, number, argument);

	if (result < 0)
		err(1, "KVM refuses request %#lx", number);
	return result;
}

static void set_register(int cpu, size_t offset, uint64_t value)
{
	request(cpu, KVM_SET_ONE_REG,
		&(struct kvm_one_reg){ .id = KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE |
					     offset / sizeof(uint32_t),
				       .addr = (uintptr_t)&value });
}

static void *map(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (memory == MAP_FAILED)
		err(1, "no memory");
	return memory;
}

static void load_guest(int vm, uintptr_t entry)
{
	uintptr_t base = entry & -(MEMORY_SIZE / 2);
	char *memory = map(-1, MEMORY_SIZE);

	memcpy(memory + (entry - base), guest_code, sizeof(guest_code));
	request(vm, KVM_SET_USER_MEMORY_REGION,
		&(struct kvm_userspace_memory_region){ .guest_phys_addr = base,
						       .memory_size = MEMORY_SIZE,
						       .userspace_addr = (uintptr_t)memory });
}

int main(void)
{
	int vm = request(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, NULL);
	int cpu = request(vm, KVM_CREATE_VCPU, NULL);
	const struct kvm_run *run = map(cpu, sizeof(*run));
	struct kvm_vcpu_init init;

	load_guest(vm, (uintptr_t)main);
	request(vm, KVM_ARM_PREFERRED_TARGET, &init);
	request(cpu, KVM_ARM_VCPU_INIT, &init);
	set_register(cpu, offsetof(struct kvm_regs, regs.pc), (uintptr_t)main);
	set_register(cpu, offsetof(struct kvm_regs, regs.pstate), PSTATE_EL0_MASKED);
	for (int i = 0; i < RUNS; i++) {
		request(cpu, KVM_RUN, NULL);
		if (run->exit_reason != KVM_EXIT_MMIO)
			errx(1, "the guest stopped for reason %u", run->exit_reason);
	}
	return 0;
}
