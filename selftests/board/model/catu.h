/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORESIGHT_CATU_H
#define CORESIGHT_CATU_H

#include "component.h"

/* Where in memory a write by the ETR to @address goes. */
uint64_t catu_translate(const struct component *catu, uint64_t address);

#endif
