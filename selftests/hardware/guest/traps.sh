# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck source-path=SCRIPTDIR
# usage: traps.sh clusters|fragments|guest
. ./cases.sh

insmod /tracetool.ko || exit
case $1 in
clusters)
	# The first capture finds CPU 1's links without power, and has never seen them.
	./workload offline 1
	fault hotplug power-down:funnel1 nap 2 online 1 pin 1 nap 4 pin 0 offline 1 nap 2 online 1 \
		pin 1 nap 4
	boardctl arm power-down:funnel1
	sleep 0.5
	boardctl fired power-down >/out/asleep.fired
	boardctl clear
	capture asleep pin 0 nap 20 pin 1 nap 20 pin 0 nap 4
	;;
fragments)
	./fragment 'cat /proc/buddyinfo >/out/buddyinfo; . ./cases.sh; capture fragments threads 12' || exit
	;;
guest)
	capture guest exec ./vm
	options=--kernel capture guest-kernel exec ./vm
	;;
esac
rmmod tracetool
