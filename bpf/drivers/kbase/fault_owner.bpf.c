// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The start of a kbase page fault with its GPU and its owner, which takes the driver's BTF. */
#include "kernel/kprobe.h"

#include <bpf/bpf_core_read.h>

#include "kbase.h"
#include "kbase/state.h"

DRIVER_STATE(struct kbase_state, kbase);

/* The table lies too far into the device for a direct load, so it is read as memory. */
MODEL_FN u32 address_space_pid(struct kbase_device *device, u32 space)
{
	struct kbase_context *context = NULL;
	u32 size = config.word_size == 4 ? 4 : 8;

	if (!bpf_core_field_exists(device->as_to_kctx))
		return 0;
	bpf_probe_read_kernel(&context, size, (char *)&device->as_to_kctx + (u64)space * size);
	return context ? BPF_CORE_READ(context, tgid) : 0;
}

/* Verified once, not for each turn of the loop. */
__noinline int note_fault(u64 device, u32 space, u64 now_ns)
{
	u32 index = BPF_CORE_READ((struct kbase_device *)device, id);
	struct kbase_gpu *gpu = kbase_gpu_at(&kbase, KBASE_FAULTS, index);
	u32 owner = owner_of(MODEL, address_space_pid((struct kbase_device *)device, space));

	if (gpu)
		gpu->faults[bounded(space, KBASE_ADDRESS_SPACES)] =
			(struct kbase_fault){ now_ns, owner };
	return (int)owner;
}

/* kbase_mmu_interrupt(device, status): the low bits are the address spaces with a page fault. */
SEC("kprobe")
int fault_owner(void *registers)
{
	u64 device = kprobe_argument(registers, 0), status = kprobe_argument(registers, 1);
	u64 now_ns = side_now(MODEL);

	for (u32 space = 0; space < KBASE_ADDRESS_SPACES; space++)
		if (status >> space & 1)
			note_fault(device, space, now_ns);
	return 0;
}
