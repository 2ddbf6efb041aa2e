/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The ftrace events that Perfetto writes by number. Any other comes with its names. */
#pragma once

#include "model/types.h"

struct typed_event {
	u32 number; /* its field in an ftrace event */
	const char *name;
	const char
		*fields; /* the kernel's names from field 1 on, between spaces; "-" is not needed */
};

/* NULL for one that no driver could want. */
const struct typed_event *typed_event_find(u32 number);
