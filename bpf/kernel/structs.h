/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads the kernel's structs. A read costs some 80 instructions, and 7 more for each further word. */
#pragma once

#include "kernel/side.h"

#include <bpf/bpf_core_read.h>

/* A pointer in the kernel is of the kernel's size, which need not be BPF's. */
MODEL_FN void *pointer_at(const void *address)
{
	u64 value = 0;

	bpf_probe_read_kernel(&value, config.word_size == 4 ? 4 : 8, address);
	return (void *)value;
}

MODEL_FN u32 u32_at(const void *address)
{
	u32 value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), address);
	return value;
}

MODEL_FN u64 u64_at(const void *address)
{
	u64 value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), address);
	return value;
}

/* The first bytes of a kernel struct, taken in one read, for a struct with several fields there. */
struct start {
	u64 words[5];
};

MODEL_FN void start_read(struct start *start, const void *object)
{
	bpf_probe_read_kernel(start, sizeof(*start), object);
}

/* CO-RE makes `offset` a constant, so the verifier keeps one of the ways. */
MODEL_FN void *start_pointer_at(const struct start *start, const void *object, u64 offset)
{
	const void *copy = (const char *)start + offset;

	if (offset > sizeof(*start) - sizeof(u64))
		return pointer_at(object + offset);
	return (void *)(config.word_size == 4 ? *(const volatile u32 *)copy :
						*(const volatile u64 *)copy);
}

MODEL_FN u8 start_byte_at(const struct start *start, const void *object, u64 offset)
{
	return offset < sizeof(*start) ? *((const u8 *)start + offset) : u32_at(object + offset);
}

#define FIELD_INFO(object, member, what) \
	__builtin_preserve_field_info((object)->member, BPF_FIELD_##what)

#define start_pointer(start, object, member) \
	start_pointer_at(start, object, FIELD_INFO(object, member, BYTE_OFFSET))

/* A bool, or a bit field of that type. */
#define start_flag(start, object, member)                                           \
	((u64)start_byte_at(start, object, FIELD_INFO(object, member, BYTE_OFFSET)) \
		 << FIELD_INFO(object, member, LSHIFT_U64) >>                       \
	 FIELD_INFO(object, member, RSHIFT_U64))
