/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A probed function's arguments. One object serves every CPU: the loader supplies the offsets. */
#pragma once

#include "kernel/side.h"

MODEL_FN u64 kprobe_register(const void *registers, u32 offset)
{
	const void *base;
	u64 value = 0;

	/* The verifier allows no arithmetic on a context pointer, but any on a copy of its value. */
	bpf_probe_read_kernel(&base, sizeof(base), &registers);
	bpf_probe_read_kernel(&value, config.word_size == 4 ? 4 : 8, base + offset);
	return value;
}

/* `number` counts from 0, up to 3. */
MODEL_FN u64 kprobe_argument(const void *registers, u32 number)
{
	return kprobe_register(registers, config.argument_offsets[number]);
}

MODEL_FN u64 kprobe_result(const void *registers)
{
	return kprobe_register(registers, config.result_offset);
}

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
