/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What is asked of the GPU's hardware counters. */
#pragma once

enum counters_use {
	COUNTERS_OFF,
	COUNTERS_LATER,	     /* they count, and a snapshot takes no sample */
	COUNTERS_ON_REQUEST, /* each snapshot takes one, and nothing else does */
	COUNTERS_WHOLE,	     /* the same, but a timeline gets many */
	COUNTERS_BY_PROCESS, /* where the GPU and the feed allow it */
};
