/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Which of a driver's event definitions take an event of a given name. */
#pragma once

#include "drivers/driver.h"

/* A definition that ends in * leaves alone what its driver also lists by its whole name. */
bool subscriber_takes(const struct driver *driver, const struct event_def *def, const char *name);

/* For a definition that ends in *, puts the name's ending in the event's last string. */
void subscriber_pass_ending(const struct event_def *def, const char *name, struct event *event);

bool subscriber_is_pattern(const struct event_def *def);

/* Visits each event in a kernel's `events` folder that `def` takes, until one gives an error. */
int subscriber_each_event(const char *events_folder, const struct driver *driver,
			  const struct event_def *def,
			  int (*visit)(void *context, const char *name), void *context);
