// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "frames/backlog.h"

bool backlog_add(struct backlog *backlog, const struct store *store, const struct unjudged *frame)
{
	if (!store->spans_known_ns || frame->at_ns <= store->spans_known_ns ||
	    backlog->back - backlog->front == BACKLOG_LENGTH)
		return false;
	backlog->frames[backlog->back++ % BACKLOG_LENGTH] = *frame;
	return true;
}

const struct unjudged *backlog_take(struct backlog *backlog, u64 known_ns)
{
	if (backlog->front == backlog->back ||
	    backlog->frames[backlog->front % BACKLOG_LENGTH].at_ns > known_ns)
		return NULL;
	return &backlog->frames[backlog->front++ % BACKLOG_LENGTH];
}
