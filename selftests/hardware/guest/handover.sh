# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# shellcheck source-path=SCRIPTDIR
# usage: handover.sh loaded|blacklisted
. ./cases.sh

if [ "$1" = loaded ]; then
	unload=$(tracetool doctor | grep -o 'rmmod [^`]*')
	# Without this file, a driver looks built in.
	for state in /sys/module/coresight*/initstate; do
		mount --bind /dev/null "$state"
	done
	tracetool doctor --json >/out/built-in.json
	umount /sys/module/coresight*/initstate
	$unload || exit
else
	[ ! -e /modules/configfs.ko ] || insmod /modules/configfs.ko
	insmod /modules/coresight.ko || exit
	for driver in funnel replicator tmc etm4x trbe; do
		insmod "/modules/coresight-$driver.ko"
	done
fi
insmod /tracetool.ko || exit
options='--backend module' capture handed threads 2
