// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/totals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

/* An eighth of the places is kept for apps this busy in one interval: one-off tools fill the rest. */
#define BUSY_APP_NS (100 * NS_PER_MS)
#define PID_TEXT_SIZE 21

static const char other[] = "other";

/* A process as it is exported. */
struct app {
	char name[TOTALS_VALUE_SIZE];
	char cgroup[TOTALS_VALUE_SIZE]; /* where it stands beside the name */
	char key[2 * TOTALS_VALUE_SIZE + PID_TEXT_SIZE];
	const char *pid; /* with TOTALS_BY_PID */
	bool nobody;	 /* "other" or "unknown", which take no place */
};

static bool list_has(const char *list, const char *key)
{
	size_t length = strlen(key);

	for (const char *at = list; *at; at++)
		if (*at == *key && (at == list || at[-1] == ',' || at[-1] == '#') &&
		    !strncmp(at, key, length) && (!at[length] || at[length] == ','))
			return true;
	return false;
}

/* Others, as a newer dump may have, are left out: they could be unbounded, or not even names. */
static bool metric_has_label(const struct metric *metric, const char *key)
{
	static const char *const places[] = {
		[PLACE_NOWHERE] = "",
		[PLACE_GPU] = "gpu",
		[PLACE_ENGINE] = "gpu,engine",
		[PLACE_DISPLAY] = "card,crtc",
	};

	return list_has(places[metric->place], key) || list_has(metric->detail, key);
}

bool totals_uses_label(const char *key)
{
	for (int id = METRIC_NONE + 1; id < METRIC_COUNT; id++)
		if (metric_has_label(&metrics[id], key))
			return true;
	return list_has("app,cgroup,pid,estimate", key);
}

static const char *first_label(const struct series *series, const char *key, const char *fallback)
{
	const char *value = series_label(series, key);

	return value && *value ? value : fallback;
}

/*
 * Cuts between characters. Prometheus has no escape for a control other than the newline, and curl
 * would send it to a terminal, so it is spelled out before names are told apart.
 */
static const char *shorten(char out[TOTALS_VALUE_SIZE], const char *value)
{
	char spelled[2 * TOTALS_VALUE_SIZE];
	size_t length = 0;

	/* Nearly every name is short, and plain ASCII. */
	while (length < TOTALS_VALUE_SIZE && value[length] >= ' ' && value[length] < 0x7f)
		length++;
	if (length < TOTALS_VALUE_SIZE && !value[length])
		return memcpy(out, value, length + 1);
	length = 0;
	for (const u8 *at = (const u8 *)value; *at && length < TOTALS_VALUE_SIZE; at++) {
		bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;

		at += is_c1;
		if (is_c1 || (*at < ' ' && *at != '\n') || *at == 0x7f)
			length += (size_t)sprintf(spelled + length, "\\x%02x", *at);
		else
			spelled[length++] = (char)*at;
	}
	spelled[length] = '\0';
	length = strnlen(spelled, TOTALS_VALUE_SIZE - 1);
	while (length && (spelled[length] & 0xc0) == 0x80)
		length--;
	*(char *)mempcpy(out, spelled, length) = '\0';
	return out;
}

static void app_of(const struct totals *totals, const struct series *series, struct app *app)
{
	const char *pid = first_label(series, "pid", ""), *name = first_label(series, "comm", NULL);
	char *end;

	if (totals->by == TOTALS_BY_CGROUP)
		name = first_label(series, "cgroup", NULL);
	else if (!(totals->by & TOTALS_BY_NAME) || !name)
		name = first_label(series, "app", name);
	app->pid = totals->by & TOTALS_BY_PID && *pid ? pid : NULL;
	app->nobody = !strcmp(pid, other) || !strcmp(pid, "unknown");
	if (app->nobody) {
		name = pid;
	} else if (!name) {
		name = "unknown";
		app->nobody = !app->pid;
	} else if (!strcmp(name, other) || !strcmp(name, "unknown")) {
		name = !strcmp(name, other) ? "other (a process)" : "unknown (a process)";
	}
	shorten(app->name, name);
	*app->cgroup = '\0';
	if (totals->by & TOTALS_BY_CGROUP && totals->by != TOTALS_BY_CGROUP)
		shorten(app->cgroup, app->nobody ? name : first_label(series, "cgroup", "unknown"));
	/* No name holds the separator, since shorten() spells out controls. */
	end = stpcpy(stpcpy(stpcpy(stpcpy(app->key, app->name), "\t"), app->cgroup), "\t");
	text_copy(end, PID_TEXT_SIZE, app->pid ?: "");
}

static bool admit(json_t *set, const char *key, size_t places)
{
	return json_object_get(set, key) ||
	       (json_object_size(set) < places && !json_object_set_nocheck(set, key, json_true()));
}

struct newcomer {
	const char *key;
	u64 busy_ns;
};

static int busiest_first(const void *left, const void *right)
{
	const struct newcomer *a = left, *b = right;

	if (a->busy_ns != b->busy_ns)
		return a->busy_ns > b->busy_ns ? -1 : 1;
	return strcmp(a->key, b->key);
}

/* Adds to `newcomers` the busy time of each app that has no place yet. */
static int find_newcomers(const struct totals *totals, const struct snapshot *interval,
			  json_t *newcomers)
{
	snapshot_for_each(series, interval) {
		enum metric_id id = series->metric->id;
		json_int_t busy_ns;
		struct app app;

		if (!series->metric->per_process)
			continue;
		app_of(totals, series, &app);
		if (app.nobody || json_object_get(totals->apps, app.key))
			continue;
		busy_ns = json_integer_value(json_object_get(newcomers, app.key));
		if (id == METRIC_ENGINE_BUSY || id == METRIC_GROUP_RESIDENT)
			busy_ns = (json_int_t)((u64)busy_ns + series->value);
		if (json_object_set_new_nocheck(newcomers, app.key, json_integer(busy_ns)))
			return -ENOMEM;
	}
	return 0;
}

/* A place is for good: giving it up would make a counter fall, or "other" leap. */
static int admit_apps(struct totals *totals, const struct snapshot *interval)
{
	struct newcomer *list = NULL;
	json_t *newcomers, *busy;
	size_t count = 0;
	const char *key;
	int error;

	if (json_object_size(totals->apps) >= totals->max_apps)
		return 0;
	newcomers = json_object();
	error = find_newcomers(totals, interval, newcomers);
	if (!error)
		list = calloc(json_object_size(newcomers) + 1, sizeof(*list));
	if (list) {
		json_object_foreach(newcomers, key, busy)
			list[count++] = (struct newcomer){ key, (u64)json_integer_value(busy) };
		qsort(list, count, sizeof(*list), busiest_first);
	}
	for (size_t i = 0; i < count; i++)
		admit(totals->apps, list[i].key,
		      totals->max_apps -
			      (list[i].busy_ns < BUSY_APP_NS ? totals->max_apps / 8 : 0));
	error = list ? 0 : -ENOMEM;
	free(list);
	json_decref(newcomers);
	return error;
}

static void label_app(const struct totals *totals, const struct app *app, struct labels *labels)
{
	bool placed = app->nobody || json_object_get(totals->apps, app->key);

	labels_set(labels, totals->by == TOTALS_BY_CGROUP ? "cgroup" : "app",
		   placed ? app->name : other);
	if (*app->cgroup)
		labels_set(labels, "cgroup", placed ? app->cgroup : other);
	if (app->pid)
		labels_set(labels, "pid", placed ? app->pid : other);
}

static int add_series(struct totals *totals, const struct series *series)
{
	char values[MAX_LABELS][TOTALS_VALUE_SIZE];
	struct labels labels = { 0 };
	struct series *sum;
	struct app app;

	for (unsigned int i = 0; i < series->label_count; i++) {
		const char *key = series->labels[i].key, *value = series->labels[i].value;

		if (!*value || !metric_has_label(series->metric, key))
			continue;
		value = shorten(values[i], value);
		if ((!strcmp(key, "blocker") &&
		     !admit(totals->blockers, value, totals->max_apps)) ||
		    (!strcmp(key, "uid") && !admit(totals->uids, value, totals->max_apps)))
			value = other;
		labels_set(&labels, key, value);
	}
	if (series->metric->per_process) {
		app_of(totals, series, &app);
		label_app(totals, &app, &labels);
	}
	if (series->estimate)
		labels_set(&labels, "estimate", "true");
	if (totals->sum.series_count >= TOTALS_MAX_SERIES &&
	    !snapshot_find(&totals->sum, series->metric->id, &labels)) {
		for (unsigned int i = 0; i < labels.count; i++)
			labels.items[i].value = other;
		labels_set(&labels, "estimate", series->estimate ? "true" : NULL);
	}
	sum = snapshot_series(&totals->sum, series->metric->id, &labels);
	if (!sum)
		return -ENOMEM;
	sum->value += series->value;
	sum->gauge_at_ns = totals->sum.duration_ns + 1; /* never 0: see still_holds() */
	return histogram_merge(&sum->histogram, &series->histogram);
}

static bool still_holds(const struct series *series, const void *context)
{
	return series->metric->kind != KIND_GAUGE || series->metric->per_process ||
	       series->gauge_at_ns;
}

static int add_header(struct snapshot *sum, const struct snapshot *interval)
{
	for (size_t i = 0; i < interval->source_count; i++) {
		struct source *source = snapshot_source(sum, interval->sources[i].name);
		u64 observed_ns;

		if (!source)
			return -ENOMEM;
		observed_ns = source->observed_ns;
		*source = interval->sources[i];
		source->observed_ns += observed_ns;
	}
	json_decref(sum->context);
	sum->context = json_incref(interval->context);
	sum->duration_ns += interval->duration_ns;
	return 0;
}

int totals_add(struct totals *totals, const struct snapshot *interval)
{
	size_t count = totals->sum.series_count;
	int error;

	if (!totals->apps) {
		totals->apps = json_object();
		totals->blockers = json_object();
		totals->uids = json_object();
	}
	error = add_header(&totals->sum, interval);
	if (!error)
		error = admit_apps(totals, interval);
	/* An app that has gone holds nothing; a device's gauge that has gone is unknown. */
	snapshot_for_each(series, &totals->sum)
		if (series->metric->kind == KIND_GAUGE)
			series->value = series->gauge_at_ns = 0;
	snapshot_for_each(series, interval)
		if (!error)
			error = add_series(totals, series);
	if (totals->sum.series_count != count)
		snapshot_sort(&totals->sum);
	snapshot_retain(&totals->sum, still_holds, NULL);
	return error;
}

void totals_clear(struct totals *totals)
{
	snapshot_clear(&totals->sum);
	json_decref(totals->apps);
	json_decref(totals->blockers);
	json_decref(totals->uids);
	totals->apps = totals->blockers = totals->uids = NULL;
}
