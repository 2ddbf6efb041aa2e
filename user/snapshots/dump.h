/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The dump format gpu-top/1: a snapshot as JSON. See docs/dumps.md. */
#pragma once

#include <stdio.h>

#include "snapshots/snapshot.h"

#define DUMP_FORMAT "gpu-top/1"

/* Writes one line, with the series in the snapshot's order. The caller checks the stream. */
int dump_write(FILE *file, const struct snapshot *snapshot);

/* The same for one of several intervals: it has `offset_seconds` even where that is 0. */
int dump_write_interval(FILE *file, const struct snapshot *snapshot);

/* Either, with its findings, which a reader passes over. Takes the reference; NULL is -ENOMEM. */
int dump_write_findings(FILE *file, const struct snapshot *snapshot, bool is_interval,
			json_t *findings);

/* A new reference, or NULL when memory runs out. */
json_t *dump_source_json(const struct source *source);
