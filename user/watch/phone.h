/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The watches on a phone, `--from adb:[SERIAL]`. */
#pragma once

#include "util/output.h"
#include "watch/watch.h"

/* It reads the phone's trace as it comes, and so is about a second behind. */
int phone_open(const struct watch_options *options, struct watch **watch);

/*
 * This one gathers nothing, and copies the trace instead. `output` need not be open before
 * watch_reset(), which starts Perfetto. It has no watch_take() or watch_total().
 */
int phone_open_recording(const struct watch_options *options, struct output *output,
			 struct watch **watch);
