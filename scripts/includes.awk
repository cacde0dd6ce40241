# SPDX-License-Identifier: MIT
# usage: awk -f scripts/includes.awk FILE...
# Includes run one way: a directory of user/ may include only itself and those before it.

BEGIN {
	count = split("base arch image perf format protocol module target counters capture platform " \
		      "snippet input decode analysis output library cli", names)
	for (i = 1; i <= count; i++)
		rank[names[i]] = i
	FS = "[\"/]"
}

FNR == 1 {
	split(FILENAME, path, "/")
	own = path[2]
	if (!(own in rank))
		complain("user/" own " is not listed in scripts/includes.awk")
}

/^#include "/ && ($2 in rank) && (own in rank) && rank[$2] > rank[own] {
	complain(own " comes before " $2 ", so it may not include it")
}

function complain(text) {
	print FILENAME ":" FNR ": " text
	failed = 1
}

END {
	exit failed
}
