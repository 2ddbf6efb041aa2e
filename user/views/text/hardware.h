/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The figures of snapshots/hardware.h as text: their words, and their parts of hist and diff. */
#pragma once

#include "snapshots/hardware.h"
#include "views/text/diff_view.h"
#include "views/text/words.h"

/* words_amount() for any series, which also knows a figure of bytes: "7200", "1.20 GiB", "45.0%". */
struct quantity hardware_value(const struct series *series, double value);

/* The same of one figure of a GPU or a process, behind "~" if it is an estimate. Else `unknown`. */
struct quantity hardware_cell(const struct snapshot *snapshot, const struct series *owner,
			      enum metric_id metric, enum hardware_figure figure,
			      const char *unknown);

/* "mali0, Mali-G52, 2 cores". */
struct words hardware_gpu_words(const struct snapshot *snapshot, const struct series *gpu);

/* The warning that goes before the figures, or nothing. */
struct words hardware_warning(const struct snapshot *snapshot);

int hardware_write_hist(FILE *file, const struct snapshot *snapshot);
int hardware_write_diff(FILE *file, const struct diff_view *view);
