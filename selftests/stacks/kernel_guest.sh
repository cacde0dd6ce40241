# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# usage: kernel_guest.sh [system] [command]
# shellcheck source-path=SCRIPTDIR/../capture/guest
. ./cases.sh

reads='dd if=/dev/zero of=/dev/null bs=1 count=1000'

# Each CPU's count of timer interrupts.
ticks() {
	awk '/arch_timer/ { print $2, $3 }' /proc/interrupts
}

# The small sink makes swaps frequent. The programs keep off CPU 1, which is otherwise idle.
trace_system() {
	ticks >/out/ticks
	capture system -a --kernel --timestamps --sink-size 8M -- \
		taskset 1 sh -c "./waiter naps; $reads"
	ticks >>/out/ticks
}

trace_command() {
	# A debug kernel makes 90 MiB of trace here, faster than it can write it.
	capture command --kernel --buffer-size 128M --timestamps -- sh -c "./waiter naps; $reads"
	capture untimed --kernel -- sh -c "$reads"
	capture one --kernel --timestamps --filter ksys_read@kernel -- sh -c "$reads"
}

insmod /tracetool.ko || exit
capture filter --timestamps --filter serve --filter handle --filter pass_on -- ./waiter requests
for scope; do
	case $scope in
	system) trace_system ;;
	command) trace_command ;;
	esac
done
