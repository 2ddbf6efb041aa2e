// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/labels.h"

#include <errno.h>
#include <string.h>

#include "model/types.h"

int labels_set(struct labels *labels, const char *key, const char *value)
{
	struct label *at = labels->items, *end = at + labels->count;
	int order = 1;

	while (at < end && (order = (u8)*at->key - (u8)*key ?: strcmp(at->key, key)) < 0)
		at++;
	if (!order && value) {
		at->value = value;
	} else if (!order) {
		memmove(at, at + 1, (size_t)(end - at - 1) * sizeof(*at));
		labels->count--;
	} else if (value) {
		if (labels->count == MAX_LABELS)
			return -E2BIG;
		memmove(at + 1, at, (size_t)(end - at) * sizeof(*at));
		*at = (struct label){ key, value };
		labels->count++;
	}
	return 0;
}

const char *labels_get(const struct labels *labels, const char *key)
{
	for (unsigned int i = 0; i < labels->count; i++)
		if (!strcmp(labels->items[i].key, key))
			return labels->items[i].value;
	return NULL;
}

bool labels_key_is_process(const char *key)
{
	static const char *const keys[] = {
		"pid", "comm", "app", "uid", "pid_generation", "cgroup"
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcmp(key, keys[i]))
			return true;
	return false;
}
