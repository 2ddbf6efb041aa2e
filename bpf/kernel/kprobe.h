/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A probed function's arguments. One object serves every CPU: the verifier drops the others' loads. */
#pragma once

#include "kernel/structs.h"

/* The verifier takes only a constant offset, and clang would merge the loads of several into one. */
#define SAVED_REGISTER(registers, type, number)                               \
	({                                                                    \
		u64 value;                                                    \
		asm volatile("%0 = *(" #type " *)(%1 + %2)"                   \
			     : "=r"(value)                                    \
			     : "r"(registers), "i"((number) * sizeof(type))); \
		value;                                                        \
	})

/* `number` is a constant from 0 to 3. Each CPU has its own order in struct pt_regs. */
#define kprobe_argument(registers, number)                                          \
	(config.cpu == CPU_X86_64 ? SAVED_REGISTER(registers, u64, 14 - (number)) : \
	 config.cpu == CPU_ARM64  ? SAVED_REGISTER(registers, u64, number) :        \
	 config.cpu == CPU_ARM	  ? SAVED_REGISTER(registers, u32, number) :        \
				    SAVED_REGISTER(registers, u64, 10 + (number)))
