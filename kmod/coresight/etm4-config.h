/* SPDX-License-Identifier: GPL-2.0 */
/* Configuration of ETMv4 and ETE trace units. */
#ifndef CS_ETM4_CONFIG_H
#define CS_ETM4_CONFIG_H

#include "device.h"

/* Programs an idle trace unit and describes it in @record. Fails if it lacks one of @options. */
int cs_etm4_configure(struct cs_device *etm, const struct tt_trace_options *options,
		      struct tracetool_source *record, struct tt_error *err);
void cs_etm4_set_ranges(struct cs_device *etm, const struct tt_range *ranges, unsigned int count);
/* Checks the calling CPU. ETE comes with Armv9, so all of a machine's CPUs have it or none does. */
bool cs_etm4_cpu_has_ete(void);

#endif
