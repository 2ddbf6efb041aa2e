// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows a GPU through runtime PM. Each event begins with the device. */
#include "kernel/side.h"

#include "kernel/record.h"
#include "power/runtime.h"

DRIVER_STATE(struct power_state, state);

MODEL_FN u32 find_gpu(u64 device)
{
	_Alignas(8) char name[EVENT_STRING_SIZE] = { 0 };

	record_device_name(device, name);
	return blurred(device_find(&state.devices, name), device);
}

SEC("raw_tp")
int rpm_status(u64 *arguments)
{
	u32 device = find_gpu(arguments[0]);

	if (device < DEVICE_NONE)
		runtime_on_status(MODEL, &state, device, (u32)arguments[1]);
	return 0;
}

SEC("raw_tp")
int rpm_resume(u64 *arguments)
{
	u32 device = find_gpu(arguments[0]);

	if (device < DEVICE_NONE)
		runtime_on_resume(MODEL, &state, device, arguments[1], bpf_get_current_pid_tgid());
	return 0;
}

SEC("raw_tp")
int rpm_suspend(u64 *arguments)
{
	u32 device = find_gpu(arguments[0]);

	if (device < DEVICE_NONE)
		runtime_on_suspend(MODEL, &state, device, arguments[1], bpf_get_current_pid_tgid());
	return 0;
}

SEC("raw_tp")
int rpm_return(u64 *arguments)
{
	u32 device = find_gpu(arguments[0]);

	if (device < DEVICE_NONE)
		runtime_on_return(MODEL, &state, device, (s32)arguments[2],
				  bpf_get_current_pid_tgid());
	return 0;
}
