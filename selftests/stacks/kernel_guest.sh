# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck source-path=SCRIPTDIR/../capture/guest
. ./cases.sh

# Each CPU's count of timer interrupts.
ticks() {
	awk '/arch_timer/ { print $2, $3 }' /proc/interrupts
}

insmod /tracetool.ko || exit
capture filter --timestamps --filter serve --filter handle --filter pass_on -- ./waiter requests

# The small sink makes swaps frequent. The program keeps off CPU 1, which is otherwise idle.
ticks >/out/ticks
# shellcheck disable=SC2016 # for that shell
capture system -a --kernel --timestamps --sink-size 8M -- taskset 1 sh -c '
	./waiter naps
	dd if=/dev/zero of=/dev/null bs=1 count=1000'
ticks >>/out/ticks

[ -n "${1:-}" ] || exit 0
capture command --kernel --timestamps -- ./waiter naps
capture untimed --kernel -- dd if=/dev/zero of=/dev/null bs=1 count=1000
capture one --kernel --timestamps --filter ksys_read@kernel -- \
	dd if=/dev/zero of=/dev/null bs=1 count=1000
