/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* --from URL: another gpu-top's totals, fetched again and again, and turned into intervals. */
#pragma once

#include "snapshots/snapshot.h"

/* What the client accepts, to ask for a dump with the mark below. */
#define REMOTE_MEDIA_TYPE "application/vnd.gpu-top.live+json"

/*
 * For `serve`: says in a total's context that it still grows, which run of the agent it is from,
 * and which of its processes have exited. A dump without this is read once, as a file is.
 */
int remote_mark_live(struct snapshot *total, u64 run_id);
