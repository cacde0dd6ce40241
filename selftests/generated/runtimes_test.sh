#!/bin/bash
# SPDX-License-Identifier: MIT
# Debian's LuaJIT and Node.js decode, with no instruction that did not run.
. selftests/capture/lib.sh

cp selftests/capture/guest/cases.sh "$data"
cat >"$data/loop.lua" <<'END'
local sum = 0
for i = 1, 1000000 do
	if i % 3 == 0 then sum = sum + i % 7 else sum = sum + 1 end
end
print(sum)
END
cat >"$data/loop.js" <<'END'
function mix(sum, i) {
	return i % 3 ? sum + 1 : (sum + i % 7) | 0;
}
function hotLoop() {
	let sum = 0;
	for (let i = 0; i < 20000; i++)
		sum = mix(sum, i);
	return sum;
}
for (let round = 0; round < 100; round++)
	hotLoop();
END

# boot_runtime BOARD PACKAGE COMMAND
boot_runtime() {
	echo ". ./cases.sh; insmod /tracetool.ko && capture $2 -- $3" >"$data/guest.sh"
	boot_logged guest.sh --trace "$1" --package "$2"
}

# mostly_decodes CASE: at least 95% of what ran, of which generated code is a million instructions.
mostly_decodes() {
	ended "$1" 0 wrote
	logged "$1" --gaps any | tee /dev/stderr | awk '{ exit $1 < 19 * $4 }'
	omits code-mismatch gap_reasons "$1"
	[ "$(query "$1" '[.functions[] | select(.image == "[jit]").instructions] | add')" -gt 1000000 ]
}

javascript_has_names() {
	local name

	name=$(query nodejs 'first(.functions[] | select(.image == "[jit]").name)')
	grep hotLoop <<<"$name"
	"$TRACETOOL" annotate "$results/nodejs.ttr" "$name" | grep -c loop.js
	"$TRACETOOL" export --format html -o - "$results/nodejs.ttr" | grep -c hotLoop
}

for board in etm ete; do
	[ $board = ete ] || in_full_matrix "$board: LuaJIT and Node.js" || continue
	check "$board: the board runs LuaJIT" boot_runtime $board luajit 'luajit loop.lua'
	check "$board: it decodes" mostly_decodes luajit
	in_full_matrix "$board: Node.js" || continue
	check "$board: the board runs Node.js" boot_runtime $board nodejs 'node --perf-prof loop.js'
	check "$board: it decodes" mostly_decodes nodejs
	check "$board: its functions have names and lines" javascript_has_names
done
finish
