// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/details.h"

#include <stdio.h>
#include <string.h>

#include "util/text.h"

/* What is nested gets keys such as gpu.processes.0.comm. A record's tables bound the depth. */
// NOLINTNEXTLINE(misc-no-recursion)
static void flatten(json_t *all, const char *path, json_t *value)
{
	char longer[128];
	const char *key;
	size_t index;
	json_t *item;

	if (!json_is_object(value) && !json_is_array(value))
		json_object_set(all, path, value);
	json_object_foreach(value, key, item) {
		snprintf(longer, sizeof(longer), "%s%s%s", path, *path ? "." : "", key);
		flatten(all, longer, item);
	}
	json_array_foreach(value, index, item) {
		snprintf(longer, sizeof(longer), "%s.%zu", path, index);
		flatten(all, longer, item);
	}
}

json_t *mark_details(const struct mark *mark)
{
	json_t *all = json_object();

	if (mark->late) {
		json_t *record = late_frame_to_json(mark->late);

		flatten(all, "", record);
		json_decref(record);
	}
	if (mark->pid[0])
		json_object_set_new(all, "pid", json_string(mark->pid));
	if (mark->value_name)
		json_object_set_new(all, mark->value_name, json_integer((json_int_t)mark->value));
	if (mark->estimate)
		json_object_set_new(all, "estimate", json_true());
	if (mark->preempted)
		json_object_set_new(all, "preempted", json_true());
	if (mark->unfinished)
		json_object_set_new(all, "unfinished", json_true());
	return all;
}

void mark_attach_process(struct mark *mark, const struct labels *labels)
{
	const char *name = labels_get(labels, "app") ?: labels_get(labels, "comm");
	static const char *const shared[] = { "run", "busy", "resident" };

	mark->of_process = mark->pid[0];
	for (size_t i = 0; mark->category && i < ARRAY_SIZE(shared); i++)
		mark->of_process &= strcmp(mark->category, shared[i]) != 0;
	if (name && mark->of_process)
		text_to_utf8(mark->process, sizeof(mark->process), name, strlen(name));
}

void mark_attach_late_frame(struct mark *mark, const struct late_frame *late)
{
	char name[sizeof(mark->name) + LATE_NAME_SIZE + sizeof(" ()")];

	mark->late = late;
	if (!late || !late->blocker[0])
		return;
	snprintf(name, sizeof(name), "%s (%s)", mark->name, late->blocker);
	text_to_utf8(mark->name, sizeof(mark->name), name, sizeof(name));
}
