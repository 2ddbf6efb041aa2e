/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The user side of the job slots that the ktrace and Samsung drivers share. */
#pragma once

#include "drivers/driver.h"

struct job_slots;

void slots_setup(const struct driver_run *run, struct job_slots *slots);

/* For explain(): withdraws a source that a trace has no use for, and says whether it did. */
bool slots_explain_unused(const struct driver_run *run, struct source *source);
