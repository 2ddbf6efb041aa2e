/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The history of spans, for any number of readers. Each span stays the 32 bytes of model/spans.h
 * until a reader asks for its labels.
 *
 * A reader that looks at a stretch of time finds the spans where their writers left them, so none
 * crosses from the kernel unasked. A reader that follows them all keeps a number: the spans are
 * then streamed, and numbered as they come, roughly in the order of their ends. One that waits for
 * a hitch uses ledger/flight.h.
 */
#pragma once

#include "ledger/ledger.h"

#define HISTORY_SPANS 32768

typedef void history_visit_fn(void *context, const struct span *span);

/*
 * Visits the spans of every engine and GPU that touch [from_ns, to_ns], unfinished ones too.
 * Returns false if some may have been overwritten. Set SPANS_TO_HISTORY in the store first.
 */
bool ledger_history(struct ledger *ledger, u64 from_ns, u64 to_ns, history_visit_fn *visit,
		    void *context);

/* The same for the engines alone, at a small part of the cost. */
bool ledger_runs(struct ledger *ledger, u64 from_ns, u64 to_ns, history_visit_fn *visit,
		 void *context);

/* The clock of the first GPU that has one, at a recent moment. 0 if unknown or stopped. */
u64 ledger_frequency_at(struct ledger *ledger, u64 at_ns);

/* That clock as a share of the highest that its GPU has had. 1 if unknown. */
double ledger_clock_share_at(struct ledger *ledger, u64 at_ns);

/* Whether a GPU's clock was capped in a recent stretch. `guessed`: the cap may be another device's. */
bool ledger_was_throttled(struct ledger *ledger, u64 from_ns, u64 to_ns, bool *guessed);

/* Visits each run in flight and each state that holds, as spans that end now. */
void span_history_open_spans(struct ledger *ledger, u64 now_ns, history_visit_fn *visit,
			     void *context);

/* Turns the stream on. */
int span_history_stream(struct ledger *ledger);

/* Gives a streamed span the next number. false for one that lies before the watch. */
bool span_history_add(struct ledger *ledger, const struct span *span, u64 *number);

/*
 * One of the latest HISTORY_SPANS. Its times count from the start of the watch. Of its key, only
 * the metric is for the reader.
 */
const struct span *span_history_at(const struct ledger *ledger, u64 number);

/* They name the process that had the span, also once its rows serve another. */
void span_history_labels(struct ledger *ledger, u64 number, struct labels *labels,
			 struct label_text *text);
