/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace unit's registers ask for, at the moment that it is enabled. */
#ifndef CORESIGHT_ETM_CONFIG_H
#define CORESIGHT_ETM_CONFIG_H

#include "component.h"
#include "encoder.h"

void etm_config_check(const struct component *etm);
struct encoder_config etm_config_encoder(const struct component *etm);
bool etm_config_stalls(const struct component *etm);
bool etm_config_vmid_is_context_id(const struct component *etm);

#endif
