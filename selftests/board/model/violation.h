/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CORESIGHT_VIOLATION_H
#define CORESIGHT_VIOLATION_H

/* End the run: software did what the hardware forbids, or what the model cannot imitate. */
G_NORETURN void violation(const char *device, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
