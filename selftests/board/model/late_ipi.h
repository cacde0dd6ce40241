/* SPDX-License-Identifier: GPL-2.0 */
/* The fault that holds back the interrupts that CPUs send to one of them. */
#ifndef CORESIGHT_LATE_IPI_H
#define CORESIGHT_LATE_IPI_H

void late_ipi_init(void);
void late_ipi_release_all(void);

#endif
