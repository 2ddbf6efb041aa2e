/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A snapshot as a table for a spreadsheet: one row for each series. */
#pragma once

#include <stdio.h>

#include "snapshots/snapshot.h"

/* The cells that name a series, in hist's table and in diff's. */
#define CSV_SERIES_HEADING "metric,kind,gpu,engine,pid,comm,app,uid,card,crtc,detail,estimate"
void hist_csv_write_series(FILE *file, const struct series *series, bool estimate);

void hist_csv_write_heading(FILE *file);
void hist_csv_write(FILE *file, const struct snapshot *snapshot);
