// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/follower.h"

#include "model/spans.h"

#include <string.h>

#include "ledger/late_records.h"
#include "util/clock.h"
#include "views/timeline/details.h"

static void write_span(const struct span_follower *follower, struct ledger *ledger, u64 number)
{
	const struct span *span = span_history_at(ledger, number);
	struct label_text text;
	struct labels labels;
	struct mark mark;

	if (span->end_ns < follower->from_ns ||
	    (follower->to_ns && span->start_ns > follower->to_ns))
		return;
	span_history_labels(ledger, number, &labels, &text);
	if (!mark_from_span(span, &labels, &mark))
		return;
	mark_attach_process(&mark, &labels);
	if (mark.category && !strcmp(mark.category, "late-frame"))
		mark_attach_late_frame(&mark, late_records_find(ledger, span->value));
	follower->writer->origin_ns = ledger_start_ns(ledger) + follower->slept_ns;
	mark.start_ns = later_of(mark.start_ns, follower->from_ns);
	timeline_write(follower->writer, &mark);
}

static void write_lead_up(struct span_follower *follower, struct ledger *ledger, u64 number)
{
	const struct span *late = span_history_at(ledger, number);
	u64 from_ns = later_of(late->start_ns, follower->around_ns) - follower->around_ns;

	follower->late_frames++;
	follower->cut_short +=
		follower->lost_until_ns >
		later_of(later_of(from_ns, follower->from_ns), follower->open_until_ns);
	for (; follower->held < number; follower->held++) {
		const struct span *span = span_history_at(ledger, follower->held);

		if (span->end_ns >= from_ns && span->start_ns >= follower->open_until_ns)
			write_span(follower, ledger, follower->held);
	}
	follower->open_until_ns =
		later_of(follower->open_until_ns, late->end_ns + follower->around_ns);
}

void span_follower_take(void *context, struct ledger *ledger, u64 number)
{
	struct span_follower *follower = context;
	const struct span *span = span_history_at(ledger, number);

	if (follower->on_late_frame && span_is_hitch(span) && span->end_ns >= follower->from_ns)
		write_lead_up(follower, ledger, number);
	if (!follower->on_late_frame || span->start_ns < follower->open_until_ns)
		write_span(follower, ledger, number);
	/* The next span overwrites this one. */
	if (number + 1 - follower->held == HISTORY_SPANS)
		follower->lost_until_ns = span_history_at(ledger, follower->held++)->end_ns;
}

void span_follower_mind_sleep(struct span_follower *follower)
{
	/* In this order a delay between the two readings cannot pass for sleep. */
	u64 boot_ns = clock_read_ns(CLOCK_BOOTTIME), awake_ns = clock_monotonic_ns();

	if (boot_ns > awake_ns + follower->slept_ns + NS_PER_MS)
		follower->slept_ns = boot_ns - awake_ns;
}
