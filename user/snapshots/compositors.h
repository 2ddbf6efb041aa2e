/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The compositors that are known by name. */
#pragma once

#include <stdbool.h>

bool compositor_is_known(const char *name);
