# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# On a board that cannot trace.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

# There is no log to divide into parts.
untraced=yes

insmod /tracetool.ko || exit
refused cannot tracetool capture -- touch ran
run doctor tracetool doctor --json

mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
echo confidentiality >/sys/kernel/security/lockdown
run doctor-locked tracetool doctor --json
