#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Each of the model's rules ends a run. A violation costs a boot, so these run as
# bare-metal programs; runner_test.sh shows one reaching scripts/board's caller.
. selftests/board/bare.sh

check "the manuals' sequences pass" run etm etr_start 'etm_start ETM0' 'etm_stop ETM0' etr_stop \
	'get ETR, RWP' 'put ETR, CTL, 0' etr_start 'etm_start ETM0'
check "TRCOSLAR may be written under the software lock" run etm 'put ETM0, TRCOSLAR, 0'
check "TRBE's sequence passes" run ete 'trbe_start BUFFER' 'msr TRBLIMITR_EL1, xzr' \
	'trbe_start BUFFER + 64'

for device in ETM0:TRCCONFIGR FUNNEL:0 ETF:MODE REPLICATOR:0 ETR:MODE; do
	forbids "a locked ${device%:*}" '.*software lock' etm "put ${device%:*}, ${device#*:}, 0"
done
forbids "a read-only register" 'etf: .*read-only' etm 'unlock ETF' 'put ETF, RSZ, 0'
forbids "a narrow access" 'etr: 1-byte' etm 'ldr x0, =ETR' 'ldrb w1, [x0]'

forbids "programming an enabled ETM" 'etm0: TRCCONFIGR written while enabled' etm \
	'etm_start ETM0' 'put ETM0, TRCCONFIGR, 0'
forbids "programming an ETM not seen idle" 'etm0: TRCCONFIGR written while enabled' etm \
	'etm_start ETM0' 'put ETM0, TRCPRGCTLR, 0' isb 'put ETM0, TRCCONFIGR, 0'
forbids "enabling an ETM not seen idle" 'etm0: enabled again' etm \
	'etm_start ETM0' 'put ETM0, TRCPRGCTLR, 0' isb 'put ETM0, TRCPRGCTLR, 1'
forbids "an ETM with registers never written" 'etm0: .*TRCCONFIGR has its UNKNOWN' etm \
	'unlock ETM0' 'put ETM0, TRCOSLAR, 0' 'put ETM0, TRCPRGCTLR, 1'
forbids "the OS Lock" 'etm0: .*OS Lock' etm 'etm_start ETM0, TRCOSLAR, 1'
forbids "a reserved trace ID" 'etm0: .*trace ID 0x70' etm 'etm_start ETM0, TRCTRACEIDR, 0x70'
forbids "a reserved sync period" 'etm0: .*TRCSYNCPR' etm 'etm_start ETM0, TRCSYNCPR, 7'
forbids "an option that is not offered" 'etm0: .*not offer' etm \
	'etm_start ETM0, TRCCONFIGR, TRCCONFIGR_DA'
forbids "a low cycle threshold" 'etm0: .*CCITMIN' etm 'unlock ETM0' 'put ETM0, TRCCCCTLR, 3' \
	'etm_start ETM0, TRCCONFIGR, TRCCONFIGR_CCI'
forbids "a start point" 'etm0: .*not modelled' etm 'etm_start ETM0, TRCVISSCTLR, 1'
forbids "a range never written" 'etm0: .*TRCACATRn has its UNKNOWN' etm 'etm_start ETM0, TRCVIIECTLR, 1'
forbids "a range that is not offered" 'etm0: .*does not offer' etm 'etm_start ETM0, TRCVIIECTLR, 0x10'
forbids "a range that runs backwards" 'etm0: .*ends before' etm 'range 8, 4' \
	'etm_start ETM0, TRCVIIECTLR, 1'
forbids "a range of two minds" 'etm0: .*differ' etm 'range 4, 8' 'put ETM0, TRCACATR0, 0x1000' \
	'etm_start ETM0, TRCVIIECTLR, 1'
forbids "a power-up request on Qualcomm's chip" 'etm0: .*skip-power-up' sc7180 \
	'etm_start ETM0, TRCPDCR, TRCPDCR_PU'
forbids "a power-up request that the chip cannot honour" 'etm0: its CPU powers down' db410c \
	'unlock ETM0' 'put ETM0, TRCPDCR, TRCPDCR_PU' power_down
forbids "a cluster's funnel while its CPUs are off" 'funnel1: .*cluster has no power' phone \
	cpu1_on_and_off 'get FUNNEL1, 0'
forbids "another CPU's ETM" 'etm1: .*another CPU' etm 'etm_start ETM1'

forbids "programming an enabled ETR" 'etr: DBALO written while enabled' etm etr_start \
	'put ETR, DBALO, BUFFER'
forbids "programming a stopped ETR" 'etr: DBALO written while enabled' etm etr_start etr_stop \
	'put ETR, DBALO, BUFFER'
forbids "enabling an ETR not seen ready" 'etr: enabled again' etm etr_start 'put ETR, CTL, 0' \
	'put ETR, CTL, 1'
forbids "a running ETR's write pointer" 'etr: RWP read while running' etm etr_start 'get ETR, RWP'
forbids "a stopping ETR's write pointer" 'etr: RWP read while running' etm etr_start \
	'put ETR, FFCR, FFCR_STOP' 'get ETR, RWP'
forbids "a running ETR's read pointer" 'etr: RRP written while running' etm etr_start \
	'put ETR, RRP, BUFFER'
forbids "a running ETR's data" 'etr: RRD read while running' etm etr_start 'get ETR, RRD'
forbids "a change of formatting" 'etr: FFCR changes' etm etr_start 'put ETR, FFCR, 0'
forbids "a buffer outside RAM" 'etr: the buffer' etm 'etr_start 0x1000'
forbids "a misaligned buffer" 'etr: the buffer' etm 'etr_start BUFFER + 4'

forbids "an ETB's pointer never written" 'etb: .*RWP has its UNKNOWN' etb 'unlock ETB' 'put ETB, CTL, 1'
forbids "a running ETB's data" 'etb: RRD read while enabled' etb etb_start 'get ETB, RRD'
forbids "an ETB not seen stopped" 'etb: RRP written while enabled' etb etb_start 'put ETB, CTL, 0' \
	'put ETB, RRP, 0'
forbids "a TMC ETB as a FIFO" 'etb: mode 2' tmc-etb 'fifo_start ETB'

forbids "programming an enabled TRBE" 'trbe: programmed while enabled' ete 'trbe_start BUFFER' \
	'msr TRBPTR_EL1, xzr'
forbids "a TRBE pointer outside the buffer" 'trbe: .*outside' ete 'trbe_start BUFFER - 64'
forbids "a misaligned TRBE pointer" 'trbe: .*misaligned' ete 'trbe_start BUFFER + 8'
forbids "an ETE whose TRBE is disabled" 'ete0: .*TRBE is disabled' ete ete_start 'work 100'
finish
