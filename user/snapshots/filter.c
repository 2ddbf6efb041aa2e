// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/filter.h"

#include <fnmatch.h>
#include <string.h>

static bool name_fits(const char *pattern, const char *name)
{
	return name && (strcasestr(name, pattern) || !fnmatch(pattern, name, 0));
}

bool filter_accepts(const struct filter *filter, const struct series *series)
{
	const char *gpu = filter->gpu ? series_label(series, "gpu") : NULL, *pid;

	if (gpu && strcmp(gpu, filter->gpu) != 0)
		return false;
	if ((!filter->pid && !filter->name) || !series_has_owner(series))
		return true;
	pid = series_label(series, "pid");
	if (filter->pid && (!pid || strcmp(pid, filter->pid) != 0))
		return false;
	return !filter->name || name_fits(filter->name, series_label(series, "comm")) ||
	       name_fits(filter->name, series_label(series, "app")) ||
	       (!pid && name_fits(filter->name, series_label(series, "cgroup")));
}

static bool accepts(const struct series *series, const void *filter)
{
	return filter_accepts(filter, series);
}

bool filter_accepts_process(const struct filter *filter, const char *pid, const char *comm)
{
	return (!filter->pid || !strcmp(pid, filter->pid)) &&
	       (!filter->name || name_fits(filter->name, comm));
}

bool filter_accepts_late_frame(const struct filter *filter, const struct late_frame *frame)
{
	return frame->kind == LATE_FLIP ||
	       filter_accepts_process(filter, frame->process.pid, frame->process.comm);
}

/* A record has only the short name, so it also stays if a series of its process did. */
static bool has_frames(const struct snapshot *snapshot, const char *pid)
{
	snapshot_for_metric(series, snapshot, METRIC_APP_FRAMES)
		if (!strcmp(series_text(series, "pid"), pid))
			return true;
	return false;
}

void filter_apply(const struct filter *filter, struct snapshot *snapshot)
{
	struct late_list *list = &snapshot->late_frames;

	if (filter->pid || filter->name || filter->gpu)
		snapshot_retain(snapshot, accepts, filter);
	for (size_t at = list->count; at--;)
		if (!filter_accepts_late_frame(filter, &list->items[at]) &&
		    !has_frames(snapshot, list->items[at].process.pid))
			late_list_remove(list, at);
}
