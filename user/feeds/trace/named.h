/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Takes a driver's fields out of an event by the names that the kernel's record gives them. */
#pragma once

#include "drivers/driver.h"
#include "input/trace_line.h"

#define MAX_NAMED_FIELDS 32

struct named_field {
	struct slice name;
	struct slice text; /* NULL for a value that came as a number */
	u64 number;	   /* a negative one in two's complement */
};

/*
 * Fills `value`, `string` and `present` of a zeroed event. false if the driver wants fields and
 * finds none, or finds text where it wants a number.
 */
bool named_fields_read(const struct event_def *def, const struct named_field *fields, size_t count,
		       struct event *event);

/* Cuts up "NAME=VALUE NAME=VALUE", where a value may hold spaces. 0 if the text is not so. */
size_t named_fields_split(struct slice body, struct named_field fields[MAX_NAMED_FIELDS]);
