/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* kbase's devices, for all the drivers that read its events. */
#pragma once

#include "kernel/kernel.h"

void kbase_find_devices(struct kernel *kernel);

/* By the text of `gpuinfo`. */
bool kbase_is_csf(const char *gpuinfo);

/* A board can have a job-manager kbase beside it. `kernel` may be NULL. */
const struct kernel_gpu *kbase_find_csf(const struct kernel *kernel);

/* Another driver has the GPU, as Panthor may beside a kbase that is built in. */
bool kbase_is_idle(const struct kernel *kernel);

/* Whether the event exists, and has a GPU to fire for. */
bool kbase_has_event(const struct kernel *kernel, const char *name);

// clang-format off
#define SYSGRAPH_FIELDS { "message", "msg=" }, { "proc_id", "proc_id=" }, { "atom_id", "param1=" }
// clang-format on
