/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The history of spans, for any number of readers. Each span stays the 32 bytes of model/spans.h
 * until a reader asks for its labels.
 *
 * A reader that looks at a stretch of time finds the spans where their writers left them, so none
 * crosses from the kernel unasked. A reader that follows them all has them streamed, roughly in the
 * order of their ends. One that waits for a hitch uses ledger/flight.h.
 */
#pragma once

#include "ledger/ledger.h"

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
void span_history_stream(struct ledger *ledger);

/* Makes its times count from the start of the watch. false if it lies before, or is no span. */
bool span_history_rebase(const struct ledger *ledger, struct span *span);

/* Of a rebased span. They name the process that had it, also once its rows serve another. */
void span_history_labels(struct ledger *ledger, const struct span *span, struct labels *labels,
			 struct label_text *text);
