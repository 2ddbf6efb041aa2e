/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Integer types and compiler helpers that mean the same in a BPF program and in the loader. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int s32;
typedef long long s64;

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

/* 2^64 over the golden ratio. The high bits of a product with it depend on all of the other factor. */
#define HASH_FACTOR 0x9e3779b97f4a7c15ULL

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* Fills a pointer and the count behind it. */
#define LIST(array) (array), ARRAY_SIZE(array)

/* libbpf defines these from 1.6 on. */
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* The model passes pointers freely, which only inlined code may do on older verifiers. */
#define MODEL_FN static inline __attribute__((always_inline, unused))

/* A rare path that is kept out of line, so that the common one keeps its registers. */
#define MODEL_COLD static __attribute__((noinline, unused))

/*
 * A fetching add needs Linux 5.12. clang silently emits one if the result is used, and from
 * version 20 for any order but the relaxed one. The loader keeps the barrier.
 */
#ifdef __bpf__
#define atomic_add(pointer, amount) ((void)__atomic_fetch_add(pointer, amount, __ATOMIC_RELAXED))
#else
#define atomic_add(pointer, amount) ((void)__sync_fetch_and_add(pointer, amount))
#endif

/* Hides what the compiler knows of a value, so that it keeps the check that the verifier needs. */
#ifdef __bpf__
#define opaque(variable) asm volatile("" : "+r"(variable))
#else
#define opaque(variable) ((void)0)
#endif

/* A value to work out once. Left alone, clang works an address out again for each field that is used. */
#ifdef __bpf__
#define POINTER_TYPE_CLASS 5
#define in_register(value)                                                                     \
	({                                                                                     \
		__auto_type held = (value);                                                    \
		asm("" : "+r"(held));                                                          \
		__builtin_assume(__builtin_classify_type(held) != POINTER_TYPE_CLASS || held); \
		held;                                                                          \
	})
#else
#define in_register(value) (value)
#endif

#define compiler_barrier() asm volatile("" ::: "memory")

/*
 * An index that the verifier accepts for an array of `size`. It is for indexes that we stored
 * ourselves, and no range check: one out of range lands on some other element.
 */
MODEL_FN u64 bounded(u64 index, u64 size)
{
	index = in_register(index);
	if (!(size & (size - 1)))
		return index & (size - 1);
	if (index >= size)
		index = 0;
	return index;
}

/*
 * The same value, which the verifier cannot know if it does not know `noise`. It would otherwise
 * check all that follows a search once for each place where the search can end.
 */
MODEL_FN u64 blurred(u64 value, u64 noise)
{
	value ^= noise;
	opaque(value);
	return value ^ noise;
}

MODEL_FN u64 later_of(u64 a_ns, u64 b_ns)
{
	return a_ns > b_ns ? a_ns : b_ns;
}

MODEL_FN u64 earlier_of(u64 a_ns, u64 b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

MODEL_FN u64 excess_of(u64 ns, u64 allowed_ns)
{
	return ns > allowed_ns ? ns - allowed_ns : 0;
}

MODEL_FN u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}
