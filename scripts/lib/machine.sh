# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # the options are scripts/board's variables
#
# QEMU's arguments for scripts/board. It runs in the run's directory, so no path needs quoting.

# Each machine_ARCHITECTURE sets emulator, machine, cpu and virtio, adds to line, and may
# set firmware.
machine_arm64() {
	local specs=${faults[*]}

	emulator=$(provide qemu)/qemu-system-aarch64
	machine=virt,gic-version=3,coresight=$trace cpu=cortex-a57 virtio=virtio-serial-device
	# TRBE cannot work under KPTI, and the emulator is much slower with it.
	line+=' console=ttyAMA0 kpti=off'
	if $el2; then
		machine+=,virtualization=on cpu=neoverse-n1
	fi
	[[ ! $trace =~ ^(ete|sysreg)$ ]] || cpu=max,pauth=off
	[ -z "$midr" ] || cpu+=,midr=$midr
	[ -z "$log" ] || machine+=,coresight-log=log
	[ -z "$specs" ] || machine+=,coresight-faults=${specs//,/,,}
	[ "$kernel" != debug ] || machine+=,coresight-infer-threads=on
	! $acpi || firmware=(-bios "$(provide firmware)/QEMU_EFI.fd")
	! $idle || machine+=,coresight-idle=on
	[ -z "$tick_rate" ] || machine+=,coresight-tick-rate=$tick_rate
	! $exact || machine+=,dtb-randomness=off
}

machine_x86_64() {
	emulator=qemu-system-x86_64 machine=pc cpu=qemu64 virtio=virtio-serial-pci
	# On a busy host, the kernel's test of its timer interrupt can fail.
	line+=' console=ttyS0 no_timer_check mitigations=off'
}

# VOF is a firmware of a few instructions. QEMU cannot emulate the three mitigations.
machine_ppc64le() {
	emulator=qemu-system-ppc64 cpu=power9 virtio=virtio-serial-pci
	machine=pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken
	line+=' console=hvc0 mitigations=off'
}

# Sets the array "qemu" to the whole command.
machine_describe() {
	local line='loglevel=5 panic=-1 panic_on_warn=1 oops=panic cryptomgr.notests'
	local emulator machine cpu virtio firmware=() port number=1

	# A CPU that a busy host keeps waiting is not stuck. One that is meets the time-out.
	line+=' nowatchdog rcupdate.rcu_cpu_stall_timeout=300'
	"machine_$ARCHITECTURE"
	qemu=("$emulator" -accel tcg -nodefaults -display none -nic none -no-reboot)
	if $exact; then
		line+=' nokaslr norandmaps'
		qemu+=(-icount 'shift=0,sleep=off' -rtc 'base=2020-01-01,clock=vm' -seed 1)
	fi
	qemu+=(-M "$machine" -cpu "$cpu" -smp "${cpus:-2}" -m "$memory" -serial file:console)
	qemu+=("${firmware[@]}" -kernel "$kernel_dir/Image" -initrd initramfs -append "$line$append")
	qemu+=(-device "$virtio,max_ports=5")
	for port in stdout stderr files status; do
		qemu+=(-chardev "file,id=$port,path=$port")
		qemu+=(-device "virtserialport,chardev=$port,nr=$((number++))")
	done
}
