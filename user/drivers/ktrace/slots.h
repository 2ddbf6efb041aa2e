/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The user side of the job slots that the ktrace and Samsung drivers share. */
#pragma once

#include "drivers/driver.h"

#define SAMSUNG_START "mali_job_systrace_event_start"
#define SAMSUNG_STOP "mali_job_systrace_event_stop"

struct job_slots;

/* The events that can tell of kbase's jobs, best first. ktrace's come after both. */
bool has_gator_jobs(const struct kernel *kernel);
bool has_samsung_jobs(const struct kernel *kernel);

void slots_setup(const struct driver_run *run, struct job_slots *slots);

/* For explain(): withdraws a source that a trace has no use for, and says whether it did. */
bool slots_explain_unused(const struct driver_run *run, unsigned int number, struct source *source);
