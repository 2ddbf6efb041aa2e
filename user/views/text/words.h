/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* How hist and diff name metrics, series and the context. The results are still hostile text. */
#pragma once

#include "snapshots/snapshot.h"
#include "util/units.h"

/* Returned by value, so that a call can be a printf argument. */
struct words {
	char text[512];
};

/* Appends, behind `separator` if there is text already. */
void words_add(struct words *words, const char *separator, const char *format, ...) PRINTF_LIKE(3);

/* "job run time". */
const char *words_metric(const struct metric *metric);

/* "game (437)", or nothing. */
struct words words_process(const struct series *series);

/* All its other labels: "mali1 fragment", "shader on", "crtc 0 wait-fence". */
struct words words_place(const struct series *series, bool with_gpu);

/* Both: "game (437), fragment"; "all" where there is neither. */
struct words words_series(const struct series *series, bool with_gpu);

/* "card0 crtc 0". Either may be empty. */
struct words words_display(const char *card, const char *crtc);
/* Whether series must name their GPU to be told apart. */
bool words_need_gpu(const struct snapshot *snapshot);

/* The value of a key of the context, of any JSON type. */
struct words words_context(const char *key, const json_t *value);

/* A value in its unit, and per second: a share for a time. */
struct quantity words_amount(enum metric_unit unit, double value);
struct quantity words_rate(enum metric_unit unit, double per_second);
/* A quantile of times, or for 1 the longest: behind "~" if it is an estimate, and "-" for none. */
struct quantity words_quantile(const struct histogram *times, double q, bool estimate);
