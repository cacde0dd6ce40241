#!/bin/bash
# SPDX-License-Identifier: MIT
#
# What each fault, and each board's trap, looks like in the registers.
. selftests/board/bare.sh

arm() {
	echo "boardctl \"arm $1\""
}

traced=('etm_start ETM0' 'work 200' 'etm_stop ETM0')
unflushed=('put ETR, FFCR, FFCR_STOP' 'expect ETR, FFCR, FLUSHMAN, FLUSHMAN' 'expect ETR, STS, READY, 0')
empty='expect ETR, RWP, 0xffffffff, BUFFER'
filled=('get ETR, RWP' 'ldr w2, =BUFFER' 'cmp w1, w2' 'cset w1, hi' 'holds filled, 1, 1')

forbids "an unmet expectation fails" '.*unmet' etm 'expect ETR, STS, READY, 0'
forbids "a fault that no device can suffer" 'boardctl: no device' ete "$(arm flush)"
forbids "an unknown fault" 'boardctl: there is no fault' etm "$(arm flash)"

check "a flush lasts until the fault is cleared" run etm "$(arm flush:etr)" etr_start \
	"${unflushed[@]}" 'boardctl clear' 'expect ETR, STS, READY, READY' 'fired flush, 1'
check "or until the sink is disabled, as often as asked" run etm "$(arm flush,after=1,count=1)" \
	etr_start etr_stop 'put ETR, CTL, 0' etr_start "${unflushed[@]}" 'put ETR, CTL, 0' \
	'expect ETR, STS, READY, READY' '.rept 2' etr_start etr_stop 'put ETR, CTL, 0' .endr 'fired flush, 1'
check "an ETB's flush lasts too" run etb "$(arm flush)" etb_start 'put ETB, FFCR, FFCR_STOP' \
	'expect ETB, FFCR, FLUSHMAN, FLUSHMAN' 'boardctl clear' 'expect ETB, FFSR, FTSTOPPED, FTSTOPPED'
check "a stuck sink cannot even be disabled" run etm "$(arm stuck)" etr_start "${unflushed[@]}" \
	'put ETR, CTL, 0' 'expect ETR, STS, READY, 0' 'boardctl clear' 'expect ETR, STS, READY, READY'

check "a memory error stops an ETR" run etm "$(arm memory-error,after=64)" path_start \
	"${traced[@]}" 'expect ETR, STS, MEMERR|READY, MEMERR|READY' 'expect ETR, RWP, 0xfff, 64' \
	'put ETR, CTL, 0' etr_start 'expect ETR, STS, MEMERR, 0'

# The work fills the buffer unless most of its trace is lost.
overflows=("$(arm overflow,after=0)" path_start)
check "a FIFO overflows" run etm "${overflows[@]}" 'etm_start ETM0' 'work 3000' 'etm_stop ETM0' \
	etr_stop 'expect ETR, STS, FULL, 0'
check "unless it may stall the CPU" run etm "${overflows[@]}" 'etm_start ETM0, TRCSTALLCTLR, 0x10c' \
	'work 3000' 'etm_stop ETM0' etr_stop 'expect ETR, STS, FULL, FULL'

check "a late timer interrupts once the sink has wrapped" run etm "$(arm late-timer)" path_start \
	'etm_start ETM0' 'work 200' 'mov x1, 1' 'msr CNTV_CVAL_EL0, xzr' 'msr CNTV_CTL_EL0, x1' \
	'expect GICR_SGI, GICR_ISPENDR0, 1<<TIMER_PPI, 0' 'work 3000' \
	'await GICR_SGI, GICR_ISPENDR0, TIMER_PPI'
check "a late IPI arrives when the fault is cleared" run etm gic_start "$(arm late-ipi:cpu0)" ipi \
	'expect GICR_SGI, GICR_ISPENDR0, 1, 0' 'boardctl clear' 'expect GICR_SGI, GICR_ISPENDR0, 1, 1'

lost=(power_down 'expect ETM0, TRCTRACEIDR, 0x7f, 0' 'expect ETM0, TRCPDSR, 0x23, 0x23')
check "power-down loses a unit's registers" run etm 'etm_start ETM0' "${lost[@]}"
check "unless it asks to stay powered" run etm 'etm_start ETM0, TRCPDCR, TRCPDCR_PU' power_down \
	'expect ETM0, TRCTRACEIDR, 0x7f, 1' 'expect ETM0, TRCSTATR, 1, 0'
check "which the fault ignores" run etm "$(arm power-down)" 'etm_start ETM0, TRCPDCR, TRCPDCR_PU' \
	"${lost[@]}"
check "power-down disables TRBE" run ete 'trbe_start BUFFER' power_down 'mrs x1, TRBLIMITR_EL1' \
	'holds enabled, 1, 0'

check "a debugger's tag shows, and leaves" run etm "$(arm claimed:etr)" 'expect ETR, CLAIMCLR, 3, 1' \
	'expect ETF, CLAIMCLR, 3, 0' 'boardctl clear' 'expect ETR, CLAIMCLR, 3, 0' etr_start
forbids "a debugger's device" 'etr: RSZ written while a debugger' etm "$(arm claimed)" etr_start
forbids "a debugger's tag" "etr: the debugger's claim" etm "$(arm claimed)" 'unlock ETR' \
	'put ETR, CLAIMCLR, 1'

dragonboard=('funnel_start FUNNEL1' path_start)
check "a running TPIU stalls the bus" run db410c "${dragonboard[@]}" "${traced[@]}" \
	"${unflushed[@]}" 'put ETR, CTL, 0' 'await ETR, STS, STS_TMCREADY' "$empty"
check "unless it is stopped" run db410c "${dragonboard[@]}" 'unlock TPIU' 'put TPIU, FFCR, FFCR_STOP' \
	"${traced[@]}" etr_stop "${filled[@]}"
check "or filtered out" run db410c "${dragonboard[@]}" 'unlock REPLICATOR' 'put REPLICATOR, 4, 0xff' \
	"${traced[@]}" etr_stop "${filled[@]}"
check "Qualcomm's replicator forgets its filters" run sc7180 'unlock REPLICATOR' \
	'put REPLICATOR, CLAIMSET, 2' 'put REPLICATOR, 0, 0xff' 'put REPLICATOR, CLAIMCLR, 2' \
	'expect REPLICATOR, 0, 0xff, 0'

# The loop of "work" is all that lies between the two labels.
ranged=(path_start 'range 8f, 9f-4')
looped=('b 8f' '8: work 3000' 'b 9f' '9: etm_stop ETM0' etr_stop)
check "an included range is traced" run etm "${ranged[@]}" 'etm_start ETM0, TRCVIIECTLR, 1' \
	"${looped[@]}" 'expect ETR, STS, FULL, FULL'
check "an excluded range is not" run etm "${ranged[@]}" 'etm_start ETM0, TRCVIIECTLR, 0x10000' \
	"${looped[@]}" 'expect ETR, STS, FULL, 0' "${filled[@]}"
finish
