/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A histogram as rows of bars, or two of them side by side. */
#pragma once

#include <stdio.h>

#include "snapshots/histogram.h"

#define BARS_BRIEF 10
#define BARS_FULL 64

/*
 * Rows are as fine as `most_rows` allow. If they must, the outer 1% at either end share a row, so
 * that one stray value does not blur the rest. `b` may be NULL.
 */
void bars_write(FILE *file, const struct histogram *a, const struct histogram *b, int most_rows);
