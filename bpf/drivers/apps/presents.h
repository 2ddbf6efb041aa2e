/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* uprobes.apps: the programs on the calls that present a frame. Only 64-bit code is probed. */
#pragma once

#include "kernel/apps.h"
#include "kernel/kprobe.h"

#include "apps/state.h"

DRIVER_STATE(struct apps_state, apps);

#define PRESENT_INFO_SWAPCHAINS 40
#define WL_SURFACE_ATTACH 1
#define WL_SURFACE_COMMIT 6
#define WL_POINTER_SET_CURSOR 0

/* By its number on x86-64 and on arm64, which are all that is probed. */
#define REGISTER(registers, x86_64, arm64)                                   \
	(config.cpu == CPU_X86_64 ? SAVED_REGISTER(registers, u64, x86_64) : \
				    SAVED_REGISTER(registers, u64, arm64))

#define ARGUMENT_0(registers) REGISTER(registers, 14, 0)
#define ARGUMENT_1(registers) REGISTER(registers, 13, 1)
#define ARGUMENT_2(registers) REGISTER(registers, 12, 2)
#define ARGUMENT_5(registers) REGISTER(registers, 8, 5)
#define INSTRUCTION(registers) REGISTER(registers, 16, 32)

MODEL_FN u64 user_word(u64 address)
{
	u64 value = 0;

	bpf_probe_read_user(&value, sizeof(value), (const void *)address);
	return value;
}

MODEL_FN int presented(enum rank rank, u64 surface, u64 site)
{
	u64 now_ns = side_now(MODEL);

	if (store.stopped)
		return 0;
	apps.health[APPS_PRESENTS].last_ns = now_ns;
	return present_frame(rank, surface, site, rank == RANK_WAYLAND_FRAMES, now_ns);
}

MODEL_FN int called(const void *registers, enum rank rank, u64 surface)
{
	return presented(rank, surface, INSTRUCTION(registers));
}

/* eglSwapBuffers(display, surface), its forms with damage, and glXSwapBuffers(display, drawable) */
SEC("uprobe")
int on_swap(void *registers)
{
	return called(registers, RANK_GL_FRAMES, ARGUMENT_1(registers));
}

/* android::Surface::queueBuffer(this, ...) */
SEC("uprobe")
int on_queue_buffer(void *registers)
{
	return called(registers, RANK_QUEUED_FRAMES, ARGUMENT_0(registers));
}

/* vkQueuePresentKHR(queue, info) */
MODEL_FN u64 first_swapchain(const void *registers)
{
	return user_word(user_word(ARGUMENT_1(registers) + PRESENT_INFO_SWAPCHAINS));
}

SEC("uprobe")
int on_present(void *registers)
{
	return called(registers, RANK_VULKAN_FRAMES, first_swapchain(registers));
}

SEC("uprobe")
int on_layer_present(void *registers)
{
	return called(registers, RANK_LAYER_FRAMES, first_swapchain(registers));
}

/* vkGetDeviceQueue(device, ...) always goes through the loader. A handle points to its table. */
SEC("uprobe")
int on_device_queue(void *registers)
{
	struct vulkan_device device = { DRIVER_RECORD(NEW_PRESENTER_TAG),
					bpf_get_current_pid_tgid() >> 32,
					user_word(ARGUMENT_0(registers)) };

	side_emit(MODEL, &device, sizeof(device));
	return 0;
}

/* A proxy starts with its interface, and that with its name. Both names here have ten letters. */
MODEL_FN bool proxy_is(u64 proxy, const char *name)
{
	u64 words[2] = { 0 }, wanted[2] = { 0 };

	bpf_probe_read_user(words, sizeof("wl_surface"), (const void *)user_word(user_word(proxy)));
	__builtin_memcpy(wanted, name, sizeof("wl_surface"));
	return words[0] == wanted[0] && words[1] == wanted[1];
}

/* Addresses repeat from process to process. */
MODEL_FN u64 surface_name(u64 proxy)
{
	return proxy ^ (bpf_get_current_pid_tgid() >> 32) << 42;
}

MODEL_FN u64 slot_of(u64 name)
{
	return bounded(name * HASH_FACTOR >> 48, WAYLAND_SLOTS);
}

/* Every request of a client comes by here. A frame is a commit that brings a buffer. */
MODEL_FN int request_sent(const void *registers, u64 arguments)
{
	u32 opcode = ARGUMENT_1(registers);
	u64 proxy, name;

	if (opcode > WL_SURFACE_ATTACH && opcode != WL_SURFACE_COMMIT)
		return 0;
	proxy = ARGUMENT_0(registers);
	name = surface_name(proxy);
	if (opcode == WL_SURFACE_COMMIT) {
		if (apps.attached[slot_of(name)] != name || !proxy_is(proxy, "wl_surface"))
			return 0;
		apps.attached[slot_of(name)] = 0;
		return apps.cursors[slot_of(name)] == name ?
			       0 :
			       presented(RANK_WAYLAND_FRAMES, proxy, 0);
	}
	if (opcode == WL_SURFACE_ATTACH && proxy_is(proxy, "wl_surface")) {
		u64 buffer = user_word(arguments);

		apps.attached[slot_of(name)] = buffer ? name : 0;
	} else if (opcode == WL_POINTER_SET_CURSOR && proxy_is(proxy, "wl_pointer")) {
		name = surface_name(user_word(arguments + 8));
		apps.cursors[slot_of(name)] = name;
	}
	return 0;
}

/* wl_proxy_marshal_array_flags(proxy, opcode, interface, version, flags, arguments) */
SEC("uprobe")
int on_request(void *registers)
{
	return request_sent(registers, ARGUMENT_5(registers));
}

/* Before libwayland 1.20: wl_proxy_marshal_array_constructor_versioned(proxy, opcode, arguments) */
SEC("uprobe")
int on_old_request(void *registers)
{
	return request_sent(registers, ARGUMENT_2(registers));
}
