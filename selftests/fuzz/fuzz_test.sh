#!/bin/bash
# SPDX-License-Identifier: MIT
# Each fuzzer runs its seeds and a few mutations of them, so that none of them rots.
. selftests/lib/tap.sh

programs=$(dirname "$TRACETOOL")/fuzz

prepare() {
	make -s "-j$(nproc)" "O=$(realpath --relative-to=. "$(dirname "$TRACETOOL")")" fuzzers
	selftests/fuzz/seed "$programs" "$scratch"
}

# survives TARGET FUNCTION...: it finds nothing, and it has been through each FUNCTION.
survives() {
	local name

	TMPDIR=$scratch selftests/fuzz/run "$programs" "$scratch" "$1" -seed=1 -runs=1000 \
		-use_cmp=0 -reload=0 -print_coverage=1 2>"$scratch/log" ||
		{ grep -Ev '^ *(UN)?COVERED' "$scratch/log" && return 1; }
	for name in "${@:2}"; do
		grep -E "^COVERED_FUNC: .* $name " "$scratch/log" ||
			{ echo "$name was not reached" && return 1; }
	done
}

check "the fuzzers build, and so do their seeds" prepare
check "trace" survives trace deformat tokens_read etm4_find_cut etm4_list
check "capture files" survives capture capture_images_fill flow_atoms annotation_next \
	generated_map lines_add generated_hide_doubts branch_check_range
check "perf.data" survives perf exec_search_run symbols_add module_map flow_atoms \
	recorded_names_give symbols_add_sized apk_extract perf_map_parse jitdump_parse \
	branch_check_range perf_branch_callers frame_evaluate
check "SPE" survives spe spe_next spe_info_read spe_splitter_put capture_spe_next cache_lines_add
check "snapshots, raw dumps and ELF files" survives files dumps_lay raw_next module_map \
	symbol_is_named flow_atoms directive_apply expansion_write_copy event_parse \
	mini_debug_unpack elf_working_copy
finish
