/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A display that is on and still sends no event, so its card is asked. */
#pragma once

#include "drivers/driver.h"

/* Gives each CRTC that is on a count of 0 flips. Returns how many there are. */
unsigned int drm_find_idle_displays(struct driver_run *run);
