/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads a binary trace record by the layout that its format file gave. */
#pragma once

#include "model/event.h"

/* Every record starts with its event's number, two bytes of flags, and the running task. */
#define RECORD_HEADER_SIZE 8

u16 tracefs_record_id(const void *record);

/* Fills all of `event` but `tgid`. false if a field lies outside the record. */
bool tracefs_decode(const struct event_layout *layout, const void *record, size_t size,
		    struct event *event);
