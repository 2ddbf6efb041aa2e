// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/lookback.h"

#include <stdlib.h>

static void release(struct lookback *lookback, const struct mark *late)
{
	u64 from_ns =
		late->start_ns > lookback->around_ns ? late->start_ns - lookback->around_ns : 0;

	lookback->late_frames++;
	lookback->cut_short += lookback->lost_until_ns > later_of(from_ns, lookback->open_until_ns);
	for (; lookback->first < lookback->end; lookback->first++) {
		const struct mark *mark = &lookback->marks[lookback->first % LOOKBACK_MARKS];

		if (mark->end_ns >= from_ns)
			chrome_write(lookback->trace, mark);
	}
	lookback->open_until_ns =
		later_of(lookback->open_until_ns, late->end_ns + lookback->around_ns);
}

static void hold(struct lookback *lookback, const struct mark *mark)
{
	if (!lookback->marks)
		lookback->marks = calloc(LOOKBACK_MARKS, sizeof(*mark));
	if (!lookback->marks) {
		lookback->trace->dropped++;
		return;
	}
	if (lookback->end - lookback->first == LOOKBACK_MARKS)
		lookback->lost_until_ns =
			lookback->marks[lookback->first++ % LOOKBACK_MARKS].end_ns;
	lookback->marks[lookback->end++ % LOOKBACK_MARKS] = *mark;
}

void lookback_add(struct lookback *lookback, const struct mark *mark, bool is_late_frame)
{
	if (is_late_frame)
		release(lookback, mark);
	if (mark->start_ns < lookback->open_until_ns)
		chrome_write(lookback->trace, mark);
	else
		hold(lookback, mark);
}

void lookback_free(struct lookback *lookback)
{
	free(lookback->marks);
	lookback->marks = NULL;
}
