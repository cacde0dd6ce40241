# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# On a board with no CoreSight.
# shellcheck source-path=SCRIPTDIR
. ./cases.sh

insmod /tracetool.ko || exit
refused no-coresight tracetool capture -- touch ran
