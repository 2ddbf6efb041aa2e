/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Notices a module that takes a buffer's events away, and brings them back turned off. */
#pragma once

#include "feeds/tracefs/buffer.h"

/* Start from zero. Both lists are lines of "SYSTEM:NAME". */
struct tracefs_reload {
	char *enabled; /* at the last look */
	char *awaited; /* have gone */
	u64 due_ns;
};

/* Call it at each reading. true if events have gone or come back: turn on what exists now. */
bool tracefs_reload_noticed(struct tracefs_reload *reload, struct tracefs_buffer *buffer,
			    const struct kernel *kernel);

void tracefs_reload_free(struct tracefs_reload *reload);
