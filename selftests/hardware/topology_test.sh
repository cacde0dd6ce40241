#!/bin/bash
# SPDX-License-Identifier: MIT
# `list topology` on made-up copies of sysfs, with what the virtual board does not have.
. selftests/lib/tap.sh

# cell FILE NUMBER: below 256.
cell() {
	printf '\0\0\0%b' "\\x$(printf %x "$2")" >"$1"
}

# node NAME COMPATIBLE...
node() {
	mkdir -p "$tree/$1"
	printf '%s\0' "${@:2}" >"$tree/$1/compatible"
}

# wire FROM PORT TO PORT
wire() {
	local from=$tree/$1/out-ports/port@$2 to=$tree/$3/in-ports/port@$4

	mkdir -p "$from/endpoint" "$to/endpoint"
	cell "$from/reg" "$2"
	cell "$to/reg" "$4"
	cell "$to/endpoint/phandle" $((++phandle))
	cell "$from/endpoint/remote-endpoint" "$phandle"
}

# unit NAME COMPATIBLE CPU
unit() {
	node "$1" "$2"
	mkdir -p "$tree/cpus/cpu@${3}00" "$sys/devices/system/cpu/cpu$3"
	ln -s "$tree/cpus/cpu@${3}00" "$sys/devices/system/cpu/cpu$3/of_node"
	cell "$tree/cpus/cpu@${3}00/phandle" $((++phandle))
	cell "$tree/$1/cpu" "$phandle"
}

# machine NAME
machine() {
	sys="$scratch/$1 [copy]"
	tree=$sys/firmware/devicetree/base
	phandle=0
	mkdir -p "$sys"
}

list() {
	"$TRACETOOL" list topology --sysfs "$sys" "$@"
}

# draws: the text on standard input.
draws() {
	equal "$(list)" "$(cat)"
}

device_tree() {
	machine tree
	unit soc/etm@1 arm,coresight-etm4x 2
	unit soc/etm@2 arm,coresight-etm4x 10
	unit soc/etm@3 arm,coresight-etm4x 3
	node soc/tpda@4 vendor,tpda
	node soc/funnel@5 vendor,funnel arm,coresight-dynamic-funnel arm,primecell
	node soc/funnel@50 arm,coresight-dynamic-funnel
	printf 'disabled\0' >"$tree/soc/funnel@50/status"
	node replicator arm,coresight-static-replicator
	node soc/tmc@6 arm,coresight-tmc
	node soc/tpiu@7 arm,coresight-tpiu
	node soc/uart@8 arm,pl011 arm,primecell
	wire soc/etm@1 0 soc/funnel@5 4
	wire soc/etm@2 0 soc/funnel@5 1
	wire soc/etm@3 0 soc/funnel@50 0
	wire soc/funnel@50 0 soc/funnel@5 2
	wire soc/tpda@4 0 soc/funnel@5 7
	wire soc/funnel@5 0 replicator 0
	wire replicator 0 soc/tpiu@7 0
	wire replicator 1 soc/tmc@6 0
	mkdir -p "$sys/bus/amba/"{devices/6.tmc,drivers/coresight-tmc}
	ln -s "$tree/soc/tmc@6" "$sys/bus/amba/devices/6.tmc/of_node"
	ln -s ../../drivers/coresight-tmc "$sys/bus/amba/devices/6.tmc/driver"
	draws <<-'EOF'
		Device                 Kind                                       Driver
		6.tmc                  tmc                                        coresight-tmc
		`-- replicator         static-replicator, output 1                -
		    `-- funnel@5       funnel                                     -
		        |-1 etm@2      etmv4, CPU 10                              -
		        |-2 funnel@50  funnel, disabled                           -
		        |   `-0 etm@3  etmv4, CPU 3, reaches no sink              -
		        |-4 etm@1      etmv4, CPU 2                               -
		        `-7 tpda@4     other                                      -
		tpiu@7                 tpiu                                       -
		`-- replicator         static-replicator, output 0, fed as above  -
	EOF
	equal "$(list --json | jq -c '[.devices[] | select(.cpu) | [.cpu, .sink]]')" \
		'[[2,"6.tmc"],[10,"6.tmc"],[3,null]]'
}

loop() {
	machine loop
	unit etm arm,coresight-etm4x-sysreg 0
	node a arm,coresight-static-funnel
	node $'b\e[2J' arm,coresight-static-funnel
	wire etm 0 a 0
	wire a 0 $'b\e[2J' 0
	wire $'b\e[2J' 0 a 1
	draws <<-'EOF'
		Device     Kind                                  Driver
		a          static-funnel                         -
		|-0 etm    etmv4-sysreg, CPU 0, reaches no sink  -
		`-1 b?[2J  static-funnel                         -
		    `-0 a  static-funnel, fed as above           -
	EOF
}

# amba NAME NODE ID
amba() {
	mkdir -p "$sys/bus/amba/devices/$1"
	ln -s "$tree/$2" "$sys/bus/amba/devices/$1/of_node"
	echo "$3" >"$sys/bus/amba/devices/$1/id"
}

primecells() {
	machine primecells
	unit a arm,primecell 0
	node b arm,primecell
	node c arm,primecell
	node d arm,primecell
	node uart arm,primecell
	wire a 0 b 3
	wire b 0 c 0
	wire c 0 d 0
	amba 1.a a 000bbdfe
	amba 2.b b 002bb908
	amba 3.c c 001bb961
	amba 4.d d 000bb9e8
	draws <<-'EOF'
		Device           Kind          Driver
		4.d              etr           -
		`-- 3.c          etf           -
		    `-- 2.b      funnel        -
		        `-3 1.a  etmv4, CPU 0  -
	EOF
}

nothing() {
	machine nothing
	list | grep -q '^No CoreSight devices'
	equal "$(list --json | jq -c .)" '{"version":1,"devices":[]}'
}

# shape KERNEL SCRIPT BOARD_OPTION...: the graph of the devices that have a driver, without names.
shape() {
	scripts/board --trace juno --cpus 3 --kernel "$1" --timeout 120 "${@:3}" -- \
		"$2 && tracetool list topology --json" |
		jq -c '[.devices[] | select(.driver and .kind != "stm") | [(.kind | sub("static-"; "")), .cpu,
			(.sink != null), [.outputs[] | [.port, .input]]]] | sort'
}

# With the device tree hidden, the graph that Linux's drivers publish is the same one. So it is
# under ACPI, from them and from the module.
all_agree() {
	local hand_over='rmmod coresight_etm4x coresight_tmc coresight_funnel coresight_replicator \
		coresight_tpiu && insmod /tracetool.ko && tracetool doctor >/dev/null'

	shape "$1" 'tracetool list topology --json && mount -t tmpfs none /sys/firmware' --mainline \
		>"$scratch/shapes"
	shape "$1" "tracetool list topology --json && $hand_over" --mainline --acpi >>"$scratch/shapes"
	cat "$scratch/shapes"
	grep -q '"etr"' "$scratch/shapes"
	equal "$(uniq -c "$scratch/shapes" | awk '{ print $1 }')" 4
}

check "a device tree, with disabled and unknown devices" device_tree
check "a loop is drawn once, and a name stays text" loop
check "a device tree that calls every device only a PrimeCell" primecells
check "a machine with no CoreSight" nothing
check "a missing directory" refuses 1 'cannot read' "$TRACETOOL" list topology --sysfs "$scratch/no"
check "an unknown subject" refuses 2 'unknown subject' "$TRACETOOL" list nonsense
for kernel in ${KERNELS:-6.1}; do
	name="$kernel: Linux's drivers find the same graph"
	has_linux_drivers "$kernel" "$name" || continue
	check "$name" all_agree "$kernel"
done
finish
