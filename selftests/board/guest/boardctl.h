/* SPDX-License-Identifier: MIT */
/* How a program in the guest gives the model a command: see docs/board.md. */
#ifndef BOARDCTL_H
#define BOARDCTL_H

#include <stdint.h>
#include <string.h>

#define BOARDCTL_SIZE 128

/* Its address is written to an IMPLEMENTATION DEFINED system register, which EL0 can reach. */
struct boardctl_message {
	char command[BOARDCTL_SIZE - sizeof(uint64_t)];
	uint64_t result;
} __attribute__((aligned(BOARDCTL_SIZE)));

#ifdef __aarch64__
/* A wrong command ends the run. */
static inline uint64_t boardctl(const char *command)
{
	struct boardctl_message message = { .result = 0 };

	memcpy(message.command, command, strnlen(command, sizeof(message.command)));
	__asm__ volatile("msr S3_3_C11_C0_0, %0" : : "r"(&message) : "memory");
	return message.result;
}
#else
uint64_t boardctl(const char *command); /* for the host's lint */
#endif

#endif
