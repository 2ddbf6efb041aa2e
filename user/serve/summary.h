/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A hitch in a few fields and one sentence. docs/fleet.md lists them. */
#pragma once

#include "frames/triggers.h"

/* `around` is what was counted around it. A new object, or NULL when memory runs out. */
json_t *summary_make(const struct incident *incident, u64 unix_ns, const struct snapshot *around);
