/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The watch on a dump. A dump cannot be divided, so its time moves a whole dump at a step. */
#pragma once

#include "watch/watch.h"

/* Shows `visit` each further dump of the file as it is read. Any other kind of watch ignores it. */
void replay_visit_parts(struct watch *watch,
			int (*visit)(void *context, const struct snapshot *part), void *context);
