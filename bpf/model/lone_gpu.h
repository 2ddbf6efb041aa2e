/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The GPU of a driver whose events name none. */
#pragma once

#include "model/places.h"

/* It is registered at its first event: a trace sets up every driver, whatever it holds. */
struct lone_gpu {
	u32 name;
	u32 number;
};

MODEL_FN u32 lone_gpu_number(struct model *m, struct lone_gpu *gpu)
{
	if (unlikely(!gpu->number))
		gpu->number = gpu_number(m, gpu->name);
	return gpu->number;
}
