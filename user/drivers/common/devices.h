/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Fills a driver's list of GPU devices, from the kernel or from the names in a trace. */
#pragma once

#include "model/devices.h"
#include "drivers/driver.h"
#include "kernel/kernel.h"

typedef void devices_card_fn(struct kernel *kernel, const char *card, const char *driver);

/* Visits each DRM card that has a render node, and that no driver has listed yet. */
void devices_each_card(struct kernel *kernel, devices_card_fn *visit);

/* The model's number for a GPU of the running kernel. */
u32 devices_gpu_number(struct model *m, const struct kernel_gpu *gpu);

bool devices_gpu_is_drm(const struct kernel_gpu *gpu);

/* Lists a GPU under the name that events give it, unless it is there. Returns its place. */
u32 devices_add(struct devices *devices, const char *name, u32 gpu);

/* The same under the name of its devfreq device, which is another before Linux 5.6. */
u32 devices_add_devfreq(struct devices *devices, struct model *m, const struct kernel_gpu *gpu);

/* Lists each GPU of the kernel under its device's name. For a trace, only notes that it is one. */
void devices_survey(struct devices *devices, const struct driver_run *run);

/* In a trace, lists the device if its name is a GPU's. */
void devices_meet(struct devices *devices, struct model *m, const char name[EVENT_STRING_SIZE]);
