/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Why something that runs until a given time has returned. */
#pragma once

enum progress {
	PROGRESS_REACHED,
	PROGRESS_WOKEN,	  /* by a signal, or by the descriptor that the caller passed */
	PROGRESS_CROWDED, /* exited processes pile up until a take; only with `wakes_to_take` */
	PROGRESS_ENDED,	  /* the input is over */
};

#define FOREVER_NS (~0ULL)
