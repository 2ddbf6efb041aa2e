// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* With BTF, each frame also reads its thread's counters. */
#define TASK_TYPES
#include "apps/presents.h"
