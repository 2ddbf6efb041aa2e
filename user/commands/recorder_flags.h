/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The flags that `serve --hitches` and `timeline --on-late-frame` share. */
#pragma once

#include "commands/command.h"
#include "views/timeline/recorder.h"

#define RECORDER_CHOICES "--triggers, --late-by and --stuck-after"

const char *flag_triggers(const char *text, void *target); /* unsigned int */

/* Whether one of RECORDER_CHOICES was given. */
static inline bool recorder_flags_choose(const struct recorder_options *options)
{
	return options->triggers.wanted || options->triggers.late_ns || options->triggers.stuck_ns;
}

// clang-format off
#define FLAGS_RECORDER(options) \
	{ 0, "around", "DURATION", "how much to keep before and after a trigger (default: 2s)", \
	  flag_duration, &(options)->around_ns }, \
	{ 0, "triggers", "LIST", "only these, of late-frame, pause, stuck-job, failed-job and reset", \
	  flag_triggers, &(options)->triggers.wanted }, \
	{ 0, "late-by", "DURATION", "only a frame that is this late is a trigger (default: any)", \
	  flag_delay, &(options)->triggers.late_ns }, \
	{ 0, "stuck-after", "DURATION", "a job that has run this long is stuck (default: 2s)", \
	  flag_duration, &(options)->triggers.stuck_ns }
// clang-format on
