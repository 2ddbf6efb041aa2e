// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Gives the processes of two runs names by which they find each other: their pids differ. */
#include <errno.h>

#include "snapshots/compare.h"
#include "snapshots/group.h"

/* The names that the runs give their processes, each kept as the labels of an empty series. */
struct naming {
	struct snapshot apps[2];  /* of processes with an app */
	struct snapshot comms[2]; /* of those with none, as in a trace */
	struct snapshot shared;	  /* of apps: 1 + the place of their only alias, or 0 */
	struct snapshot *aliases;
	int side;
};

static struct labels one_label(const char *key, const char *value)
{
	struct labels labels = { 0 };

	labels_set(&labels, key, value);
	return labels;
}

/* A process goes by its app, unless only its comm finds it in the other run. */
static bool choose_name(const struct series *series, struct labels *labels, const void *context)
{
	const struct naming *naming = context;
	struct labels app = one_label("name", series_label(series, "app"));
	struct labels comm = one_label("name", series_label(series, "comm"));

	if (app.count && comm.count &&
	    !snapshot_find(&naming->apps[!naming->side], METRIC_PROCESS_BUSY, &app) &&
	    snapshot_find(&naming->comms[!naming->side], METRIC_PROCESS_BUSY, &comm))
		labels_set(labels, "app", NULL);
	return true;
}

/* Other views call a process by its comm, so an app that has only one keeps it. */
static bool restore_comm(const struct series *series, struct labels *labels, const void *context)
{
	const struct naming *naming = context;
	struct labels app = one_label("name", series_label(series, "app"));
	const struct series *shared = snapshot_find(&naming->shared, METRIC_PROCESS_BUSY, &app);

	if (shared && shared->value)
		labels_set(labels, "comm",
			   series_label(naming->aliases->series[shared->value - 1], "comm"));
	return true;
}

static int note_alias(struct naming *naming, const char *app, const char *comm)
{
	struct labels both = one_label("app", app), name = one_label("name", app);
	size_t aliases = naming->aliases->series_count, apps = naming->shared.series_count;
	struct series *shared = snapshot_series(&naming->shared, METRIC_PROCESS_BUSY, &name);

	labels_set(&both, "comm", comm);
	if (!shared || !snapshot_series(naming->aliases, METRIC_PROCESS_BUSY, &both))
		return -ENOMEM;
	if (naming->aliases->series_count > aliases)
		shared->value = naming->shared.series_count > apps ? aliases + 1 : 0;
	return 0;
}

static int collect_names(struct naming *naming, const struct snapshot *run, int side)
{
	snapshot_for_each(series, run) {
		const char *app = series_label(series, "app"), *comm = series_label(series, "comm");
		struct labels name = one_label("name", app ? app : comm);

		if (app && comm && note_alias(naming, app, comm))
			return -ENOMEM;
		if (name.count && !snapshot_series(app ? &naming->apps[side] : &naming->comms[side],
						   METRIC_PROCESS_BUSY, &name))
			return -ENOMEM;
	}
	return 0;
}

int compare_regroup(struct comparison *comparison, unsigned int keys)
{
	struct naming naming = { .aliases = &comparison->aliases };
	struct snapshot *runs = comparison->runs;
	int error = 0;

	if (!keys)
		keys = GROUP_NAME | GROUP_ENGINE | GROUP_GPU;
	if (keys & GROUP_PROCESS)
		keys = (keys & ~GROUP_PROCESS) | GROUP_NAME;
	for (int side = 0; side < 2 && !error; side++)
		error = collect_names(&naming, &runs[side], side);
	for (naming.side = 0; naming.side < 2 && !error; naming.side++) {
		error = group_relabel(&runs[naming.side], choose_name, &naming);
		error = error ? error : group_by(&runs[naming.side], keys);
		if (!error && naming.aliases->series_count)
			error = group_relabel(&runs[naming.side], restore_comm, &naming);
	}
	snapshot_clear(&naming.shared);
	for (int side = 0; side < 2; side++) {
		snapshot_clear(&naming.apps[side]);
		snapshot_clear(&naming.comms[side]);
	}
	return error;
}
