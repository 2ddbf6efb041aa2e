/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * A driver's own table of things under way, such as queued jobs and commits. When it is full the
 * entry that was used least recently goes, so what never ends ages out. A BPF program that uses
 * it includes kernel/pending.h.
 */
#pragma once

#include "model/side.h"

#define MAX_PENDING 2048
#define PENDING_SIZE 96

struct pending_key {
	u64 a;
	u64 b;
};

/* Drivers lay their own struct over this. */
struct pending {
	u64 words[PENDING_SIZE / 8];
};

/* The entry, to read and change in place until the next put or delete, or NULL. */
SIDE_FN void *pending_find(struct model *m, u64 a, u64 b);

/* A zeroed entry in place of any with this key, or NULL. */
SIDE_FN void *pending_put(struct model *m, u64 a, u64 b);

SIDE_FN void pending_delete(struct model *m, u64 a, u64 b);
