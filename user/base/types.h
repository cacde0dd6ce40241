/* SPDX-License-Identifier: MIT */
#ifndef BASE_TYPES_H
#define BASE_TYPES_H

#include <endian.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
#define GIB ((u64)KIB * MIB)
#define CACHE_LINE 64
#define NS_PER_MS 1000000
#define NS_PER_SECOND 1000000000

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
/* These evaluate each argument once. The copies are numbered, so that calls can nest. */
#define min(a, b) WITH_COPIES(PICK_LESSER, a, b, __COUNTER__)
#define max(a, b) WITH_COPIES(PICK_GREATER, a, b, __COUNTER__)
#define compare(a, b) WITH_COPIES(ORDER_OF, a, b, __COUNTER__)
#define PICK_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define PICK_GREATER(a, b) ((a) > (b) ? (a) : (b))
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
#define WITH_COPIES(operation, a, b, n) WITH_NUMBERED_COPIES(operation, a, b, n)
#define WITH_NUMBERED_COPIES(operation, a, b, n)                          \
	({                                                                \
		typeof(true ? (a) : (b)) left_##n = (a), right_##n = (b); \
		operation(left_##n, right_##n);                           \
	})
#define swap(a, b)                      \
	do {                            \
		typeof(a) first_ = (a); \
		(a) = (b);              \
		(b) = first_;           \
	} while (0)
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define __printf(string, first) __attribute__((format(printf, string, first)))
#define __maybe_unused __attribute__((unused))

#define BIT(n) ((u64)1 << (n))

/* Bits @high down to @low, as the architecture manuals write them. */
static inline u64 bits(u64 value, unsigned int high, unsigned int low)
{
	return value >> low & (UINT64_MAX >> (63 - high + low));
}

static inline s64 sign_extend(u64 value, unsigned int width)
{
	return (s64)(value << (64 - width)) >> (64 - width);
}

#define DEFINE_LOAD_LE(width)                                   \
	static inline u##width load_le##width(const void *from) \
	{                                                       \
		u##width value;                                 \
                                                                \
		memcpy(&value, from, sizeof(value));            \
		return le##width##toh(value);                   \
	}
DEFINE_LOAD_LE(16)
DEFINE_LOAD_LE(32)
DEFINE_LOAD_LE(64)

static inline void store_le64(void *to, u64 value)
{
	value = htole64(value);
	memcpy(to, &value, sizeof(value));
}

#endif
