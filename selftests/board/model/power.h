/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORESIGHT_POWER_H
#define CORESIGHT_POWER_H

/* CPU_SUSPEND's argument for powering down the core alone, in PSCI's original format. */
#define PSCI_POWER_DOWN_STATE 0x10000
/* The same, and the cluster too if its other CPUs agree. QEMU refuses an affinity level. */
#define PSCI_CLUSTER_DOWN_STATE 0x10001

struct component;

/* @cluster has a bit for each of its CPUs. */
void power_add_to_cluster(struct component *link, unsigned int cluster);
bool power_has_clusters(void);
bool power_cluster_is_off(unsigned int cluster);

#endif
