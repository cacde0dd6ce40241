/* SPDX-License-Identifier: GPL-2.0 */
/* FEAT_TRF, the CPU's own controls for allowing trace and choosing the timestamp source. */
#ifndef CS_TRF_H
#define CS_TRF_H

#include <asm/cpufeature.h>
#include <asm/sysreg.h>
#include <asm/virt.h>

#include "hardware.h"

/* A kernel at EL2 reaches TRFCR_EL2 by TRFCR_EL1's name, and the fields line up. */
#define TRFCR_E0TRE BIT(0)
#define TRFCR_EXTRE BIT(1) /* the kernel's own level */
#define TRFCR_CX BIT(3)	   /* only in TRFCR_EL2 */
#define TRFCR_TS_VIRTUAL BIT(5)

static inline bool cpu_has_debug_feature(int shift)
{
	return cpuid_feature_extract_unsigned_field(read_sysreg(id_aa64dfr0_el1), shift);
}

static inline bool trf_is_present(void)
{
	return cpu_has_debug_feature(ID_AA64DFR0_EL1_TraceFilt_SHIFT);
}

/* Returns the TRFCR value for @options, or zero if this CPU has no FEAT_TRF. */
static inline u64 trf_value(const struct tt_trace_options *options)
{
	if (!trf_is_present())
		return 0;
	return TRFCR_TS_VIRTUAL | TRFCR_E0TRE | (options->kernel ? TRFCR_EXTRE : 0) |
	       (is_kernel_in_hyp_mode() ? TRFCR_CX : 0);
}

static inline void trf_write(u64 value)
{
	write_sysreg_s(value, SYS_TRFCR_EL1);
	isb();
}

/*
 * Flushes the trace of all earlier instructions. Cores with errata 2054223 and 2067961 need the
 * barrier twice, and Linux's tsb_csync() only does that if the workaround is configured.
 */
static inline void trf_synchronize(void)
{
	__tsb_csync();
	__tsb_csync();
}

#endif
