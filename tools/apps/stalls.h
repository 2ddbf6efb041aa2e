/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Ways to hold up the calling thread. Failures are negative errno. */
#pragma once

#include <stdint.h>

void compute_for(uint64_t ns);

/* Each kind is prepared before the first frame, so that its stall is of that kind alone. */
int stall_prepare(const char *kind);
int stall(const char *kind, uint64_t ns);
