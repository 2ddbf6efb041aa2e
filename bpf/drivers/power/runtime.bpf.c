// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Follows a GPU through runtime PM. Each event begins with the device. */
#include "kernel/side.h"

#include "kernel/record.h"
#include "power/runtime.h"

DRIVER_STATE(struct power_state, state);

/* A job may bring four events, so the last GPU is known by its address, until the loader's next poll. */
MODEL_FN u32 find_gpu(u64 device)
{
	u64 identity = device << 8;
	_Alignas(8) char name[EVENT_STRING_SIZE] = { 0 };
	u64 place = state.last_gpu ^ identity;

	if (place < DEVICE_NONE)
		return place;
	record_device_name(device, name);
	place = device_find(&state.devices, name);
	if (place < DEVICE_NONE)
		state.last_gpu = identity | place;
	return place;
}

#define RUNTIME_PROGRAM(name, handler, ...)                          \
	SEC("raw_tp")                                                \
	int name(u64 *arguments)                                     \
	{                                                            \
		u32 device = find_gpu(arguments[0]);                 \
                                                                     \
		if (device < DEVICE_NONE)                            \
			handler(MODEL, &state, device, __VA_ARGS__); \
		return 0;                                            \
	}

RUNTIME_PROGRAM(rpm_status, runtime_on_status, (u32)arguments[1])
RUNTIME_PROGRAM(rpm_resume, runtime_on_resume, arguments[1], bpf_get_current_pid_tgid())
RUNTIME_PROGRAM(rpm_suspend, runtime_on_suspend, arguments[1], bpf_get_current_pid_tgid())
RUNTIME_PROGRAM(rpm_return, runtime_on_return, (s32)arguments[2], bpf_get_current_pid_tgid())
