/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Late frames that cannot be judged yet, because a source tells its spans late. */
#pragma once

#include "model/frame.h"
#include "model/store.h"

/* More than can be late in the half second of a CSF GPU. */
#define BACKLOG_LENGTH 64

struct unjudged {
	u64 at_ns;
	bool is_flip;
	union {
		struct late_flip flip;
		struct late_present present;
	};
};

struct backlog {
	unsigned int front;
	unsigned int back;
	struct unjudged frames[BACKLOG_LENGTH];
};

/* false if the frame is to be judged at once: its spans are known, or there is no room. */
bool backlog_add(struct backlog *backlog, const struct store *store, const struct unjudged *frame);

/* The oldest that came by `known_ns`, or NULL. It lasts until the next is added. */
const struct unjudged *backlog_take(struct backlog *backlog, u64 known_ns);
