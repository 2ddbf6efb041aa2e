// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/follower.h"

#include <string.h>

#include "ledger/late_records.h"
#include "util/clock.h"
#include "views/timeline/details.h"

void span_follower_take(void *context, struct ledger *ledger, const struct span *span)
{
	const struct span_follower *follower = context;
	struct label_text text;
	struct labels labels;
	struct mark mark;

	if (span->end_ns < follower->from_ns ||
	    (follower->to_ns && span->start_ns > follower->to_ns))
		return;
	span_history_labels(ledger, span, &labels, &text);
	if (!mark_from_span(span, &labels, &mark))
		return;
	mark_attach_process(&mark, &labels);
	if (mark.category && !strcmp(mark.category, "late-frame"))
		mark_attach_late_frame(&mark, late_records_find(ledger, span->value));
	follower->writer->origin_ns = ledger_start_ns(ledger) + follower->slept_ns;
	mark.start_ns = later_of(mark.start_ns, follower->from_ns);
	timeline_write(follower->writer, &mark);
}

void span_follower_mind_sleep(struct span_follower *follower)
{
	/* In this order a delay between the two readings cannot pass for sleep. */
	u64 boot_ns = clock_read_ns(CLOCK_BOOTTIME), awake_ns = clock_monotonic_ns();

	if (boot_ns > awake_ns + follower->slept_ns + NS_PER_MS)
		follower->slept_ns = boot_ns - awake_ns;
}
