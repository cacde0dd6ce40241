# SPDX-License-Identifier: MIT
# Turns `objdump -dz --no-show-raw-insn` into lines of ADDRESS KIND CONDITIONAL TARGET, judging
# by the mnemonics. Set arm=1 for AArch32.

function a64_kind(mnemonic)
{
	conditional = mnemonic ~ /^(bc?\..*|[ct]bn?z)$/
	if (conditional || mnemonic ~ /^(b|br|bra[ab]z?)$/)
		return "jump"
	if (mnemonic ~ /^(bl|blr|blra[ab]z?)$/)
		return "call"
	if (mnemonic ~ /^ret(a[ab])?$/)
		return "return"
	if (mnemonic ~ /^eret(a[ab])?$/)
		return "exception-return"
	return mnemonic == "svc" ? "syscall" : "none"
}

# Whether the mnemonic is one of STEMS, with or without a condition.
function is(mnemonic, stems)
{
	conditional = mnemonic ~ "^(" stems ")(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)$"
	return conditional || mnemonic ~ "^(" stems ")$"
}

function arm_kind(mnemonic, operands)
{
	sub(/\.[nw]$/, "", mnemonic)
	conditional = 1
	if (mnemonic ~ /^cbn?z$/ || is(mnemonic, "b|tbb|tbh"))
		return "jump"
	if (is(mnemonic, "bl|blx"))
		return "call"
	if (is(mnemonic, "svc"))
		return "syscall"
	if (is(mnemonic, "bx"))
		return operands == "lr" ? "return" : "jump"
	if (operands ~ /pc}/ && is(mnemonic, "pop|ldm|ldmia|ldmib|ldmda|ldmdb|ldmfd"))
		return operands ~ /^({|sp)/ ? "return" : "jump"
	if (operands ~ /^pc,/ && is(mnemonic, "ldr|mov|add|sub"))
		return operands ~ /^pc, (lr$|\[sp\], #)/ ? "return" : "jump"
	return "none"
}

BEGIN { FS = "\t" }

/^ *[0-9a-f]+:\t/ {
	gsub(/[ :]/, "", $1)
	kind = arm ? arm_kind($2, $3) : a64_kind($2)
	target = "null"
	if (kind ~ /^(jump|call)$/ && match($3, /[0-9a-f]+ </))
		target = "0x" substr($3, RSTART, RLENGTH - 2)
	if ($2 ~ /^\.(word|short|byte)$/)
		kind = "data"
	print "0x" $1, kind, (conditional && kind !~ /^(none|data)$/ ? "true" : "false"), target
}
