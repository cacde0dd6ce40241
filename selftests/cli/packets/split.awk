# SPDX-License-Identifier: MIT
# Splits a case into `settings`, a numbered file for each section, their headings in `sections`,
# and the packets' `listing`. Bytes become escapes for printf.

function put_bytes(text,    words, count, i, parts, times) {
	count = split(text, words, " ")
	for (i = 1; i <= count; i++)
		for (times = split(words[i], parts, "*") > 1 ? parts[2] : 1; times > 0; times--)
			printf "\\x%s", parts[1] >file
}

function put_packet(bytes, text) {
	put_bytes(bytes)
	print text >"listing"
}

function put_sync() {
	put_packet("00*11 80", "async")
	put_packet("01 00", "trace-info info=0 uncommitted=0 threshold=0")
}

function put_begin(isa) {
	put_sync()
	put_packet("04", "trace-on")
	if (isa == "t32")
		put_packet("83 00 10 00 00 20", "address 1000 IS1 EL0 non-secure AArch32")
	else if (isa == "a32")
		put_packet("82 00 08 00 00 20", "address 1000 EL0 non-secure AArch32")
	else
		put_packet("82 00 08 00 00 30", "address 1000 EL0 non-secure AArch64")
}

BEGIN { printf "" >(file = "settings") }

# In a listing of instructions, a line that begins with # is a remark.
{ sub(kind == "instructions" ? "[ \t]# .*" : "(^|[ \t])#( .*|$)", "") }
!NF { next }
{ $1 = $1 }

$1 == "---" {
	kind = $2
	$1 = file = ++sections
	print >"sections"
	printf "" >file
	next
}

kind == "frames" { put_bytes($0); next }
kind != "trace" { print >file; next }
$1 == "sync" { put_sync(); next }
$1 == "begin" { put_begin($2); next }
{ split($0, sides, " [|] "); put_packet(sides[1], sides[2]) }
