/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Holds the latest marks in bounded memory, and lets through only those around a late frame. */
#pragma once

#include "views/timeline/chrome.h"

#define LOOKBACK_MARKS 32768

/* Start from { .trace = ..., .around_ns = ... }. */
struct lookback {
	struct chrome_trace *trace;
	u64 around_ns;
	u64 open_until_ns; /* marks that start before this are written at once */
	u64 late_frames;
	u64 cut_short; /* late frames whose lead-up did not all fit */
	u64 lost_until_ns;
	struct mark *marks;
	u64 first;
	u64 end;
};

void lookback_add(struct lookback *lookback, const struct mark *mark, bool is_late_frame);
void lookback_free(struct lookback *lookback);
