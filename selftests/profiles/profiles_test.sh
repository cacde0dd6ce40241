#!/bin/bash
# SPDX-License-Identifier: MIT
# Coverage and profiles from real captures, through the programs that they are for. The recipes
# are those of docs/export.md. One boot records; what is built from that runs under qemu-user.
. selftests/lib/tap.sh
. selftests/debian13.sh

root=$PWD
work=$scratch/work
gcc=aarch64-linux-gnu-gcc

tracetool() { "$TRACETOOL" "$@"; }
emulate() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"; }

# recipe HEADING: the commands under it.
recipe() {
	awk -v heading="$1" '/^#/ { sub(/^#* /, ""); inside = $0 == heading }
		inside && sub(/^    /, "")' "$root/docs/export.md" | grep .
}

follow() {
	recipe "$1" >"$scratch/recipe"
	# shellcheck source=/dev/null
	. "$scratch/recipe"
}

build_and_record() {
	local program files=()

	follow Build
	$gcc -O0 -g -o plain app.c
	$gcc -O2 -g -o dwarf5 app.c
	$gcc -O2 -o undescribed app.c
	# lld's addresses, file offsets and offsets from either segment all differ.
	mkdir flat
	sed 's/inline __attribute__((always_inline))/APART/' app.c >flat/app.c
	clang --target=aarch64-linux-gnu -O2 -gdwarf-4 -fuse-ld=lld -no-pie -Wl,--build-id \
		-o fixed flat/app.c
	(cd flat && follow Build && cp app ../apart)
	aarch64-linux-gnu-strip -o renamed app
	{
		recipe Capture
		cat <<-'END'
			for program in plain dwarf5 undescribed fixed apart renamed; do
				tracetool capture -o $program.ttr -- ./$program 1000
			done
			tracetool capture --return-stack -o plain2.ttr -- ./plain 500
			tracetool capture --cycles -o cycles.ttr -- ./app 1000
		END
	} >record
	for program in app plain dwarf5 undescribed fixed apart renamed record; do
		files+=(--put "$work/$program")
	done
	cd "$root"
	scripts/board --kernel "${KERNELS%% *}" --cpus 1 --timeout 300 --out "$work" "${files[@]}" -- \
		'insmod /tracetool.ko && sh -e record && cp *.ttr /out'
}

# Both give LINE COUNT, function NAME CALLS, and branch LINE NOT_TAKEN TAKEN.
gcov_counts() {
	aarch64-linux-gnu-gcov --json-format --stdout -b "$1" | jq -r '.files[] |
		(.functions[] | "function \(.name) \(.execution_count)"),
		(.lines[] | "\(.line_number) \(.count)", (.line_number as $line | .branches |
			range(0; length; 2) as $i | .[$i:$i + 2] | sort_by(.fallthrough | not) |
			"branch \($line) \(.[0].count) \(.[1].count)"))' | sort
}

lcov_counts() {
	awk -F '[:,]' '$1 == "DA" { print $2, $3 }
		$1 == "FNDA" { print "function", $3, $2 }
		$1 == "BRDA" && $4 % 2 { print "branch", $2, before + 0, $5 + 0 }
		$1 == "BRDA" { before = $5 }' "$1" | sort
}

coverage_is_gcovs() {
	$gcc -O0 --coverage -o counted app.c
	emulate ./counted 1000 && emulate ./counted 500
	gcov_counts counted-app.gcda >wanted
	tracetool export --strict --format lcov -o plain.info plain.ttr plain2.ttr
	lcov_counts plain.info >got
	grep -x 'function never 0' wanted
	equal "$(grep -c ^branch wanted)" 8
	equal "$(comm -23 wanted got)" ""
	# What we add is on no statement: braces, and the function that is always inlined.
	equal "$(comm -13 wanted got | grep '^[a-z]')" "function mix 1500"
	equal "$(comm -13 wanted got | sed -n 's/^\([0-9]*\) .*/\1p/p' | sed -nf - app.c |
		grep -v ' mix(unsigned' | sort -u | xargs)" "{ }"
}

genhtml_reads_it() {
	follow Coverage | tee summary
	grep -F ": 88.9% (8 of 9 functions)" summary
	grep -F "($(grep -c '^DA:.*,[1-9]' app.info) of $(grep -c ^DA: app.info) lines)" summary
	grep -F "($(grep -c '^BRDA:.*,[1-9][0-9]*$' app.info) of $(grep -c ^BRDA: app.info) br" summary
	debian13 genhtml --branch-coverage -o newer app.info | grep -F "(8 of 9 functions)"
	grep -rhE '(lineCov|GNC)"> +1500 : .*sum \+= steps' coverage
	grep -rhE '(lineNoCov|UNC)"> +0 : .*if \(value &gt; 3\)' coverage
	lcov_counts app.info | grep -x 'function mix 1500'
}

sources_elsewhere() {
	mkdir moved
	mv app.c moved
	trap 'mv moved/app.c .' EXIT
	refuses 0 'genhtml will need 1 source file' tracetool export --format lcov -o - plain.ttr
	equal "$(tracetool export --format lcov --source moved -o - plain.ttr | grep ^SF:)" \
		"SF:$(realpath moved/app.c)"
}

# has_counts PROFILE ROUNDS: churn() calls usual() nine times in ten, and rare() once.
has_counts() {
	llvm-profdata-19 show --sample --all-functions "$1" >shown
	grep -aF ": $2, calls: usual:$(($2 * 9 / 10)) rare:$(($2 / 10))" shown
	grep -aE "^Function: usual: [0-9]+, $(($2 * 9 / 10))," shown
	equal "$(grep -ac 'Function: never' shown)" 0
}

runs_alike() {
	equal "$(emulate ./app.optimised 1234)" "$(emulate ./app 1234)"
	rm app.optimised
}

# compiler_recipe HEADING ROUNDS
compiler_recipe() {
	follow "$1"
	has_counts app.prof "$2"
	runs_alike
	clang --target=aarch64-linux-gnu -O2 -g -fprofile-sample-use=app.prof -S -emit-llvm -o - app.c |
		grep -F "\"branch_weights\", i32 $(($2 * 9 / 10))"
}

# autofdo 0.19 writes random bytes for an inlined function's name, which nothing can be sure to
# read back. So its counts for such a program are only looked at, and the recipe has one without.
autofdo_recipe() {
	tracetool export --format autofdo -o ranges first.ttr second.ttr
	create_llvm_prof --binary=app --profiler=text --profile=ranges --format=text --out=prof
	grep -a ': 1500 usual:1350 rare:150$' prof
	cd flat
	cp ../apart.ttr first.ttr
	cp ../apart.ttr second.ttr
	compiler_recipe "With AutoFDO" 2000
}

bolt_recipe() {
	follow "With BOLT" >log
	grep -E 'reordering modified layout of [1-9]' log
	grep -E '^1 churn\S* \S+ 1 usual\S* 0 0 1350$' app.fdata
	grep -E '^1 churn\S* \S+ 1 rare\S* 0 0 150$' app.fdata
	grep -E '^0 \[unknown\] 0 1 order\S* 0 0 2$' app.fdata
	# The loop goes back, and falls through once in each run.
	llvm-bolt-19 --data=app.fdata --print-cfg --print-only='churn.*' -o unused app |
		grep -E 'Successors: .*count: 1498\), .*count: 2\)'
	runs_alike
}

other_layout() {
	tracetool export --format llvm-profgen -o ranges fixed.ttr
	llvm-profgen-19 --binary=fixed --unsymbolized-profile=ranges --output=prof
	has_counts prof 1000
	tracetool export --format bolt -o branches fixed.ttr
	llvm-bolt-19 --aggregate-only --pa -p branches -o fdata fixed
	grep -E '^1 churn\S* \S+ 1 usual\S* 0 0 900$' fdata
}

# No distribution has a later autofdo, so objdump gives the file offsets that those read.
autofdo_versions() {
	local offset

	refuses 1 'use --format autofdo-0.19.* or autofdo-0.20' \
		tracetool export --format autofdo -o ranges fixed.ttr
	tracetool export --format autofdo-0.19 -o ranges fixed.ttr
	create_llvm_prof --binary=fixed --profiler=text --profile=ranges --format=text --out=prof
	has_counts prof 1000
	offset=$(aarch64-linux-gnu-objdump -F --disassemble=usual fixed |
		sed -n 's/.* <usual> (File Offset: 0x\(.*\)):/\1/p')
	tracetool export --format autofdo-0.20 -o ranges fixed.ttr
	grep -E "^$offset-[0-9a-f]+:900$" ranges
	grep -E -- "->$offset:900$" ranges
	tracetool export --format autofdo -o ranges first.ttr
	tracetool export --format autofdo-0.20 -o - first.ttr | cmp - ranges
}

# The same recipes, and the other layout.
with_llvm_22() {
	llvm-profgen-19() { debian13 llvm-profgen-22 "$@"; }
	llvm-bolt-19() { debian13 llvm-bolt-22 "$@"; }
	llvm-profdata-19() { debian13 llvm-profdata-22 "$@"; }
	compiler_recipe "With llvm-profgen" 1500
	bolt_recipe
	other_layout
}

# From a directory with no debug file in it.
by_build_id() {
	local format

	mkdir empty && cd empty
	for format in lcov autofdo llvm-profgen bolt; do
		tracetool export --format "$format" -o twice ../first.ttr ../first.ttr
		tracetool export --format "$format" -o - ../renamed.ttr ../first.ttr | cmp - twice
		tracetool export --format "$format" -o - --binary ../app ../{renamed,plain,renamed}.ttr |
			cmp - twice
	done
}

choosing() {
	local export=(tracetool export --format bolt -o -) id

	id=$(readelf -n app | sed -n 's/.*Build ID: //p')
	refuses 0 "is of /data/plain .* leaves out /data/app .build $id" "${export[@]}" first.ttr plain.ttr
	"${export[@]}" first.ttr >alone
	"${export[@]}" --binary "${id:0:8}" first.ttr plain.ttr | cmp - alone
	"${export[@]}" --binary /data/app first.ttr plain.ttr | cmp - alone
	[ "$("${export[@]}" --binary libc.so.6 first.ttr | wc -l)" -gt 500 ]
}

never_silently_empty() {
	local export=(tracetool export -o none)

	refuses 1 'nothing ran in plain .build .*these binaries ran: .*/data/app' \
		"${export[@]}" --format autofdo --binary plain first.ttr
	refuses 1 'nothing ran in zebra' "${export[@]}" --format lcov --binary zebra first.ttr
	refuses 1 'no source lines: build it with -g' \
		"${export[@]}" --format lcov --binary undescribed undescribed.ttr
	refuses 1 'cannot open absent' "${export[@]}" --format bolt first.ttr absent.ttr
	[ ! -e none ]
	refuses 0 'without DWARF, converting this gives an empty profile' \
		"${export[@]}" --format llvm-profgen undescribed.ttr
	refuses 0 'DWARF 5.*-gdwarf-4' "${export[@]}" --format autofdo dwarf5.ttr
	create_llvm_prof --binary=dwarf5 --profiler=text --profile=none --format=text --out=prof
	[ ! -s prof ]
	"${export[@]}" --format autofdo first.ttr >said 2>&1
	omits . cat said
	cd empty
	refuses 0 'stripped' "${export[@]}" --format bolt ../renamed.ttr
}

loops() {
	equal "$(tracetool annotate --json plain.ttr grid | jq -c '[.functions[].instructions[] |
		select(.loop) | [.loop.entries, .loop.iterations]] | sort')" '[[1,10],[10,70]]'
	tracetool annotate plain.ttr grid | grep -F 'entered 10 times, mean trip count 7.0'
	tracetool annotate first.ttr churn | grep -F 'loop: 1000 iterations, entered once'
}

# A pipe is decoded in order, and a file without cycles only counted.
cycles_and_order() {
	local placed total

	tracetool annotate --json plain2.ttr >counted.json
	tracetool annotate --json - <plain2.ttr | cmp - counted.json
	placed=$(tracetool annotate --json cycles.ttr | jq '[.functions[].instructions[].cycles] | add')
	total=$(tracetool decode --format packets cycles.ttr |
		awk -F 'cycles=' '/cycle-count.*cycles=/ { sum += $2 } END { print sum }')
	[ "$total" -gt 10000 ]
	equal "$placed" "$total"
}

KERNELS=${KERNELS:-6.1}
mkdir "$work"
cp selftests/profiles/app.c "$work"
# Debian 13 builds create_llvm_prof without LLVM, so that it only prints an error.
if ! grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
	mkdir "$scratch/autofdo"
	ln -s "$(scripts/provide --host --suite bookworm packages autofdo)/root/usr/bin/create_llvm_prof" \
		"$scratch/autofdo"
	PATH=$scratch/autofdo:$PATH
fi
cd "$work" || exit
check "the programs are built and captured" build_and_record
check "coverage of two runs is gcov's" coverage_is_gcovs
check "genhtml reads the coverage of optimised code" genhtml_reads_it
check "coverage of sources that have moved" sources_elsewhere
check "the recipe with llvm-profgen" compiler_recipe "With llvm-profgen" 1500
check "the recipe with AutoFDO" autofdo_recipe
check "the recipe with BOLT" bolt_recipe
check "a program at a fixed address, from lld" other_layout
check "the two forms of autofdo's addresses" autofdo_versions
check "LLVM 22 reads the same" with_llvm_22
check "inputs add up by build ID, stripped or not" by_build_id
check "choosing the binary" choosing
check "no profile is silently empty" never_silently_empty
check "annotate's trip counts" loops
check "annotate places every cycle, and counts alike in order" cycles_and_order
finish
