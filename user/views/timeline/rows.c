// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/rows.h"

#include <stdio.h>
#include <string.h>

/* A lane is [its row's number, where its last slice ends]. */
static u32 find_lane(json_t *lanes, const struct mark *mark, size_t *index)
{
	for (*index = 0; *index < json_array_size(lanes); ++*index) {
		json_t *lane = json_array_get(lanes, *index), *end = json_array_get(lane, 1);

		if (mark->shape == MARK_SLICE) {
			if ((json_int_t)mark->start_ns < json_integer_value(end))
				continue;
			json_integer_set(end, (json_int_t)mark->end_ns);
		}
		return (u32)json_integer_value(json_array_get(lane, 0));
	}
	return 0;
}

bool rows_place(struct rows *rows, const char *name, const struct mark *mark, struct row *row)
{
	json_t *group = json_object_get(rows->groups, name);
	json_t *lanes = json_object_get(json_array_get(group, 1), mark->track);

	*row = (struct row){ .new_group = !group };
	row->number = find_lane(lanes, mark, &row->lane);
	if (!row->number) {
		if (rows->row_count == MAX_ROWS)
			return false;
		rows->groups = rows->groups ?: json_object();
		if (!group && json_object_set_new(rows->groups, name,
						  group = json_pack("[i{}]", ++rows->group_count)))
			return false;
		if (!lanes && json_object_set_new(json_array_get(group, 1), mark->track,
						  lanes = json_array()))
			return false;
		row->is_new = true;
		row->number = ++rows->row_count;
		json_array_append_new(lanes,
				      json_pack("[iI]", row->number, (json_int_t)mark->end_ns));
	}
	row->group = (u32)json_integer_value(json_array_get(group, 0));
	return true;
}

void rows_free(struct rows *rows)
{
	json_decref(rows->groups);
}

void rows_title(const struct row *row, const struct mark *mark, char *out, size_t size)
{
	if (row->lane)
		snprintf(out, size, "%s (%zu)", mark->track, row->lane + 1);
	else
		snprintf(out, size, "%s", mark->track);
}

int rows_rank(const struct mark *mark)
{
	static const char *const order[] = { "run",	   "busy",    "resident",    "work-period",
					     "app-frame",  "app-gpu", "app-latency", "wait",
					     "preemption", "latency", "late-frame",  "flip",
					     "vblank",	   "stage",   "fault" };
	int rank = 0;

	while (rank < (int)ARRAY_SIZE(order) && strcmp(order[rank], mark->category ?: "") != 0)
		rank++;
	return rank;
}
