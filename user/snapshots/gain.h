/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The interval between two totals of one watch. */
#pragma once

#include "snapshots/snapshot.h"

/*
 * Fills an empty snapshot with what `now` has gained since `before`, and with the gauges of `now`.
 * A process may have changed its name in between, or have gone into "other".
 */
int snapshot_gain(struct snapshot *gain, const struct snapshot *now, const struct snapshot *before);
