# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# During a capture: all that root can do to take a device from the module. None of it may succeed.

devices=$(echo /sys/bus/*/drivers/tracetool/*/of_node)
for node in $devices; do
	device=${node%/*}
	driver=${device%/*}
	name=${device##*/}
	! echo "$name" 2>/dev/null >"$driver/unbind" || exit
	echo other >"$device/driver_override" || exit
	echo "$name" >"${driver%/drivers/*}/drivers_probe" || exit
	echo >"$device/driver_override"
	echo auto >"$device/power/control"
done
! rmmod tracetool 2>/dev/null || exit
[ "$(echo /sys/bus/*/drivers/tracetool/*/of_node)" = "$devices" ]
