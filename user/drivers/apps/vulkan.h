/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Finds the function that a Vulkan app calls to present. It has no symbol, and lies in a driver or
 * a layer. Its address is in the loader's table for the app's device, so that is read.
 */
#pragma once

#include "drivers/apps/elf_file.h"

/* Where this loader's tables have vkQueuePresentKHR, in bytes. 0 if that cannot be told. */
u32 vulkan_present_slot(const struct elf_file *loader);

/* The address in a process's table. With no `table`, its first device's is looked for. 0 if none. */
u64 vulkan_present_address(u32 pid, u64 table, u32 slot);
