/* SPDX-License-Identifier: MIT */
/* Starts child processes for the snippet and for binutils. */
#ifndef SNIPPET_PROCESS_H
#define SNIPPET_PROCESS_H

#include <sys/types.h>

/* fork(), for a child that can be waited for and that dies with this process. */
pid_t process_fork(void);
/* In the child: descriptor N becomes @fds[N], and stays open across exec. */
void process_set_descriptors(int *fds, int count);

#endif
