/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Says what the display's sources cannot see, from what they have seen. */
#pragma once

#include "drivers/driver.h"

void drm_explain(const struct driver_run *run, unsigned int number, struct source *source);
