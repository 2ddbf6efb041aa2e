// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's page faults with their GPU and their owner, which takes the driver's BTF. */
#include "kernel/kprobe.h"

#include <bpf/bpf_core_read.h>

#include "kbase.h"
#include "kbase/faults.h"

/* Midgard's driver, and Bifrost's before r17, have one GPU and no number for it. */
MODEL_FN u32 device_index(const struct kbase_device *device)
{
	return bpf_core_field_exists(device->id) ? u32_at(&device->id) : 0;
}

/* The table lies too far into the device for a direct load, so it is read as memory. */
MODEL_FN u32 address_space_pid(const struct kbase_device *device, u32 space)
{
	const struct kbase_context *context;

	if (!bpf_core_field_exists(device->as_to_kctx))
		return 0;
	context = pointer_at((char *)&device->as_to_kctx + (u64)space * config.word_size);
	return context ? u32_at(&context->tgid) : 0;
}

/* Verified once, not for each turn of the loop. */
__noinline int note_fault(u64 device, u32 space, u64 now_ns)
{
	u32 index = device_index((struct kbase_device *)device);
	struct kbase_gpu *gpu = kbase_gpu_at(&kbase_state, KBASE_FAULTS, index);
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

/* kbase_mmu_report_fault_and_kill(context, ...), and the same for a bus fault. */
SEC("kprobe")
int fatal_fault_owner(void *registers)
{
	const struct kbase_context *context = (void *)kprobe_argument(registers, 0);

	if (!store.stopped)
		kbase_on_fatal_fault(MODEL, &kbase_state, device_index(pointer_at(&context->kbdev)),
				     u32_at(&context->tgid));
	return 0;
}
