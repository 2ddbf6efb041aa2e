/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * What a flight recorder reads: the ring of model/flight.h, and the little that tells it when. Times
 * count from the start of the watch.
 */
#pragma once

#include "ledger/history.h"
#include "model/flight.h"

/* From now on spans go to the ring. A feed in the kernel has made it already. */
int flight_arm(struct ledger *ledger);

/* The number that the next span gets. */
u64 flight_written(const struct ledger *ledger);

/* false if it has been overwritten, or lies before the watch. */
bool flight_span(const struct ledger *ledger, u64 number, struct span *span);

/* As span_history_open_spans(). */
void flight_open_spans(struct ledger *ledger, u64 now_ns, history_visit_fn *visit, void *context);

/* The sum of a counter's series since the last reset, without the cost of a snapshot. */
u64 flight_count(struct ledger *ledger, enum metric_id metric);

/* The run in flight on an engine, so far. false if there is none. */
bool flight_running(const struct ledger *ledger, u32 number, u64 now_ns, struct span *run);
