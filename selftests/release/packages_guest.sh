#!/bin/sh
# SPDX-License-Identifier: MIT
# Installs the packages in deb/, uses them and removes them. What it saw goes to /out.
set -ex
# Debian's order, or DKMS would run BusyBox's depmod, whose index kmod's modprobe cannot read.
PATH=/usr/sbin:/usr/bin

mkdir -p /var/lib /var/log /var/tmp
cp -R database/. /var/lib/dpkg
dpkg --install deb/*.deb >/out/install 2>&1 || {
	cat /out/install /var/lib/dkms/tracetool/*/build/make.log
	exit 1
}
dkms status >/out/dkms

modprobe tracetool
cat /sys/module/tracetool/version >/out/version
tracetool capture -o /out/capture.ttr -- ./workload

# Compiling was dear, so from here on each step is judged apart.
set +e
tracetool --version >/out/features
tracetool report --strict --json /out/capture.ttr >/out/report
tracetool annotate /out/capture.ttr step >/out/annotate
# shellcheck disable=SC2046 # one word per flag
gcc-12 -o example /usr/share/doc/libtracetool-dev/examples/trace.c $(pkgconf --cflags --libs tracetool)
./example /out/capture.ttr >/out/example

modprobe --remove tracetool
dpkg --purge tracetool tracetool-dkms libtracetool-dev libtracetool1
echo $? >/out/purged
find /usr /var/lib/dkms /etc -name '*tracetool*' >/out/left
