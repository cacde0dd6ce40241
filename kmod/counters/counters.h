/* SPDX-License-Identifier: GPL-2.0 */
/* A session's performance counters, and the TRACETOOL_CMD_PMC_* commands on them. */
#ifndef TT_COUNTERS_COUNTERS_H
#define TT_COUNTERS_COUNTERS_H

#include <linux/tracetool_pmc.h>
#include <net/genetlink.h>

#include "error.h"

struct tt_counters;
struct tt_ring;

extern const struct nla_policy tt_allocate_policy[TRACETOOL_PMC_A_PERIOD + 1];
extern const struct nla_policy tt_counter_policy[TRACETOOL_PMC_A_ID + 1];
extern const struct nla_policy tt_attach_policy[TRACETOOL_PMC_A_TID + 1];
extern const struct nla_policy tt_write_policy[TRACETOOL_PMC_A_VALUE + 1];

/* NULL if there is no memory. @ring must outlast the result. */
struct tt_counters *tt_counters_create(struct tt_ring *ring);
void tt_counters_destroy(struct tt_counters *counters);
/* The caller serializes the calls. */
int tt_counters_request(struct tt_counters *counters, const struct genl_family *family,
			struct genl_info *info, struct tt_error *err);

#endif
