/* SPDX-License-Identifier: GPL-2.0 */
/* FEAT_TRF, by which the CPU itself allows trace and chooses its timestamps. */
#ifndef CS_TRF_H
#define CS_TRF_H

#include <asm/cpufeature.h>
#include <asm/sysreg.h>
#include <asm/virt.h>

#define TRFCR_E0TRE BIT(0)
#define TRFCR_CX BIT(3) /* only in TRFCR_EL2, which is the one that a kernel at EL2 reaches */
#define TRFCR_TS_VIRTUAL BIT(5)

static inline bool trf_is_present(void)
{
	return cpuid_feature_extract_unsigned_field(read_sysreg(id_aa64dfr0_el1),
						    ID_AA64DFR0_EL1_TraceFilt_SHIFT);
}

static inline void trf_write(u64 value)
{
	if (!trf_is_present())
		return;
	write_sysreg_s(value, SYS_TRFCR_EL1);
	isb();
}

static inline void trf_allow_user(void)
{
	trf_write(TRFCR_E0TRE | TRFCR_TS_VIRTUAL | (is_kernel_in_hyp_mode() ? TRFCR_CX : 0));
}

static inline void trf_prohibit(void)
{
	trf_write(0);
}

#endif
