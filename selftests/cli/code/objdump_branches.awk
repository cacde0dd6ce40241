# SPDX-License-Identifier: MIT
# Turns `objdump -dz --no-show-raw-insn` into lines of ADDRESS KIND CONDITIONAL TARGET, judging
# by the mnemonics. Set isa to a64, arm, ppc or x86.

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

function ppc_kind(mnemonic, operands)
{
	conditional = 0
	if (mnemonic ~ /^scv?$/)
		return "syscall"
	if (mnemonic ~ /^([hu]?rfid|rfscv|rfebb|rf(c|mc|d|g)?i)$/)
		return "exception-return"
	sub(/[+-]$/, "", mnemonic)
	if (!match(mnemonic, /^b(c|dn?z[tf]?|lt|le|eq|ge|gt|nl|ne|ng|so|ns|un|nu)?(lr|ctr|tar)?l?a?$/))
		return "none"
	if (mnemonic == "bcl" && operands ~ /^20,(31|4\*cr7\+so),/ &&
	    (low_value($1) + 4) % 4096 == low_value(target_of(operands)))
		return "none"
	# The fields of a raw form say "always" with 16 and 4.
	if (mnemonic ~ /^bc(lr|ctr|tar)?l?a?$/)
		conditional = !(int(operands / 16) % 2 && int(operands / 4) % 2)
	else
		conditional = mnemonic !~ /^b(lr|ctr|tar)?l?a?$/
	if (mnemonic ~ /la?$/ && mnemonic !~ /^bnla?$/)
		return "call"
	return mnemonic ~ /lr$/ ? "return" : "jump"
}

function x86_kind(mnemonic, operands)
{
	conditional = mnemonic ~ /^(j|loop|xbegin)/ && mnemonic !~ /^jmp/
	if (conditional || mnemonic ~ /^l?jmp/)
		return "jump"
	if (mnemonic ~ /^l?call/)
		return "call"
	if (mnemonic ~ /^l?ret/)
		return "return"
	if (mnemonic ~ /^(syscall|sysenter)$/ || (mnemonic == "int" && operands == "$0x80"))
		return "syscall"
	return mnemonic ~ /^(u?iret|sysret|sysexit)/ ? "exception-return" : "none"
}

function target_of(operands)
{
	if (operands ~ /^\*/ || !match(operands, /[0-9a-f]+( <.*)?$/))
		return "null"
	operands = substr(operands, RSTART)
	sub(/ .*/, "", operands)
	return "0x" operands
}

# Of the last three digits of a hexadecimal number.
function low_value(digits,    i, value)
{
	for (i = length(digits) - 2; i <= length(digits); i++)
		value = 16 * value + index("123456789abcdef", substr(digits, i, 1))
	return value
}

BEGIN { FS = "\t" }

/^ *[0-9a-f]+:\t/ {
	gsub(/[ :]/, "", $1)
	mnemonic = $2
	operands = $3
	if (isa == "x86")
		while (sub(/^(bnd|notrack|repn?z?|data16|addr32|rex[.WRXB]*|[cd]s) +/, "", mnemonic))
			continue
	if (isa ~ /ppc|x86/ && match(mnemonic, / +/)) {
		operands = substr(mnemonic, RSTART + RLENGTH)
		mnemonic = substr(mnemonic, 1, RSTART - 1)
	}
	if (isa == "ppc") {
		kind = ppc_kind(mnemonic, operands)
		direct = mnemonic !~ /lr|ctr|tar/
	} else if (isa == "x86") {
		kind = x86_kind(mnemonic, operands)
		direct = 1
	} else {
		kind = isa == "arm" ? arm_kind(mnemonic, operands) : a64_kind(mnemonic)
		direct = operands ~ / </
		if (mnemonic ~ /^\.(word|short|byte)$/)
			kind = "data"
	}
	target = kind ~ /^(jump|call)$/ && direct ? target_of(operands) : "null"
	print "0x" $1, kind, (conditional && kind !~ /^(none|data)$/ ? "true" : "false"), target
}
