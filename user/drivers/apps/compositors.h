/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Tells compositors from apps. A compositor has no frames of its own: it shows its clients'. */
#pragma once

#include "drivers/apps/mappings.h"
#include "drivers/driver.h"

/* Knows a usual one by its program, before its first frame. */
void compositors_see_mapping(struct driver_run *run, const struct mapping *mapping);

/* Knows any other at its first frame, by its name or by the Wayland socket that it serves. */
void compositors_see_presenter(struct driver_run *run, u32 owner);
