/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Finds a driver's fields in a tracefs format file. */
#pragma once

#include "drivers/driver.h"

/*
 * Reads EVENTS/SYSTEM/NAME/format. `name` is the event's own, or one that its pattern takes.
 * -ENOENT if the event is not there; an absent field is STORED_NOWHERE.
 */
int formats_read_layout(const char *events_folder, const struct event_def *def, const char *name,
			struct event_layout *layout);
