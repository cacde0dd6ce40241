/* SPDX-License-Identifier: GPL-2.0 */
/* Describes a topology to the guest, in the bindings that Linux's drivers read. */
#ifndef CORESIGHT_DEVICETREE_H
#define CORESIGHT_DEVICETREE_H

#include "topology.h"

void devicetree_add_device(void *fdt, const struct topology *topology,
			   const struct topology_device *device, uint32_t clock);
void devicetree_add_cpu(void *fdt, const struct topology_device *device);
void devicetree_add_link(void *fdt, const struct topology_device *from, unsigned int output,
			 const struct topology_device *to);
void devicetree_add_trbe(void *fdt, unsigned int ppi);
void devicetree_add_idle_states(void *fdt, unsigned int nr_cpus, bool has_clusters);

#endif
