/* SPDX-License-Identifier: GPL-2.0 */
/* Describes a topology to the guest in ACPI, as "ACPI for CoreSight" (Arm DEN0067) specifies. */
#ifndef CORESIGHT_ACPI_H
#define CORESIGHT_ACPI_H

#include "topology.h"

struct Aml;

void acpi_describe(struct Aml *dsdt, const struct topology *topology, unsigned int nr_cpus);

#endif
