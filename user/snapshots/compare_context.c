// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What differs in the circumstances of two runs. */
#include <errno.h>
#include <stdio.h>

#include "snapshots/compare.h"

/* The context with its labels spelled out, and the state of each source that is there. */
static json_t *circumstances(const struct snapshot *run)
{
	json_t *flat = json_object(), *value;
	const char *key;
	char name[128];

	json_object_update(flat, run->context);
	json_object_del(flat, "labels");
	/* Only the last of several intervals has it, so their merge does not. */
	if (!json_integer_value(json_object_get(flat, "command_status")))
		json_object_del(flat, "command_status");
	json_object_foreach(json_object_get(run->context, "labels"), key, value) {
		snprintf(name, sizeof(name), "labels.%s", key);
		json_object_set(flat, name, value);
	}
	for (size_t i = 0; i < run->source_count; i++) {
		snprintf(name, sizeof(name), "sources.%s", run->sources[i].name);
		if (!run->sources[i].absent)
			json_object_set_new(flat, name,
					    json_string(source_state_name(run->sources[i].state)));
	}
	return flat;
}

int compare_context(struct comparison *comparison)
{
	json_t *a = circumstances(&comparison->runs[0]), *b = circumstances(&comparison->runs[1]);
	json_t *keys = json_copy(a), *value;
	int failed = json_object_update_missing(keys, b);
	const char *key;

	comparison->differences = json_array();
	json_object_foreach(keys, key, value)
		if (!json_equal(json_object_get(a, key), json_object_get(b, key)))
			failed |= json_array_append_new(comparison->differences,
							json_pack("{ss sO* sO*}", "key", key, "a",
								  json_object_get(a, key), "b",
								  json_object_get(b, key)));
	json_decref(keys);
	json_decref(a);
	json_decref(b);
	return failed ? -ENOMEM : 0;
}
