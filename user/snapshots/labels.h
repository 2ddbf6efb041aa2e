/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The labels of a series: a short list of strings, sorted by key. */
#pragma once

#include <stdbool.h>

#define MAX_LABELS 16

struct label {
	const char *key;
	const char *value; /* valid UTF-8, and otherwise hostile */
};

/* It borrows its strings. Start from { 0 }. */
struct labels {
	unsigned int count;
	struct label items[MAX_LABELS];
};

/* Adds or replaces a label; a NULL value removes it. -E2BIG past MAX_LABELS. */
int labels_set(struct labels *labels, const char *key, const char *value);
const char *labels_get(const struct labels *labels, const char *key);

/* pid, comm, app, uid, pid_generation and cgroup: those that describe a process. */
bool labels_key_is_process(const char *key);
