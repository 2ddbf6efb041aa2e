// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows the GPU memory of each process. */
#include "kernel/side.h"

#include "memory/memory.h"

DRIVER_STATE(struct memory_state, state);

SEC("raw_tp")
int gpu_mem_total(u64 *arguments)
{
	memory_on_total(MODEL, &state, arguments[0], arguments[1], arguments[2]);
	return 0;
}
