// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Collects the names that snapshots hold. */
#include "views/top/roster.h"

#include <ctype.h>
#include <string.h>

#include "util/text.h"

#define LINGER_INTERVALS 10

const char *roster_label(const struct series *series, const char *key)
{
	const char *value = series_label(series, key);

	return value ? value : "";
}

u64 roster_id(const char *first, const char *second, const char *third)
{
	const char *parts[] = { first, second, third };
	u64 hash = 0xcbf29ce484222325ULL; /* FNV-1a */

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		do
			hash = (hash ^ (u8)*parts[i]) * 0x100000001b3ULL;
		while (*parts[i]++);
	return hash ? hash : 1;
}

u64 roster_process_id(const struct series *series)
{
	return roster_id(roster_label(series, "gpu"), roster_label(series, "pid"),
			 roster_label(series, "pid_generation"));
}

const struct roster_gpu *roster_gpu(const struct roster *roster, const char *name)
{
	for (int i = 0; i < roster->gpu_count; i++)
		if (!strncmp(roster->gpus[i].name, name, ROSTER_NAME_SIZE - 1))
			return &roster->gpus[i];
	return NULL;
}

int roster_engine(const struct roster_gpu *gpu, const char *name)
{
	for (int i = 0; i < gpu->engine_count; i++)
		if (!strncmp(gpu->engines[i], name, ROSTER_NAME_SIZE - 1))
			return i;
	return -1;
}

bool roster_display_has(const struct roster_display *display, const struct series *series)
{
	return series->metric->place == PLACE_DISPLAY &&
	       !strncmp(display->crtc, roster_label(series, "crtc"), sizeof(display->crtc) - 1) &&
	       !strncmp(display->card, roster_label(series, "card"), sizeof(display->card) - 1);
}

static struct roster_gpu *add_gpu(struct roster *roster, const char *name)
{
	const struct roster_gpu *known = roster_gpu(roster, name);
	int at = roster->gpu_count;

	if (known)
		return &roster->gpus[known - roster->gpus];
	if (at == ROSTER_GPUS)
		return NULL;
	for (roster->gpu_count++; at && strverscmp(roster->gpus[at - 1].name, name) > 0; at--)
		roster->gpus[at] = roster->gpus[at - 1];
	roster->gpus[at] = (struct roster_gpu){ 0 };
	text_copy(roster->gpus[at].name, ROSTER_NAME_SIZE, name);
	return &roster->gpus[at];
}

/* By name, but Mali's third slot comes third. */
static int compare_engines(const char *a, const char *b)
{
	int order = !strcmp(a, "compute-only") - !strcmp(b, "compute-only");

	return order ? order : strverscmp(a, b);
}

static void add_engine(struct roster_gpu *gpu, const char *name)
{
	int at = gpu->engine_count;

	if (!name || at == ROSTER_ENGINES || roster_engine(gpu, name) >= 0)
		return;
	for (gpu->engine_count++; at && compare_engines(gpu->engines[at - 1], name) > 0; at--)
		memcpy(gpu->engines[at], gpu->engines[at - 1], ROSTER_NAME_SIZE);
	text_copy(gpu->engines[at], ROSTER_NAME_SIZE, name);
}

static int compare_displays(const struct roster_display *a, const struct roster_display *b)
{
	int order = strverscmp(a->card, b->card);

	return order ? order : strverscmp(a->crtc, b->crtc);
}

static void add_display(struct roster *roster, const struct series *series)
{
	struct roster_display display;
	int at;

	for (at = 0; at < roster->display_count; at++)
		if (roster_display_has(&roster->displays[at], series))
			return;
	if (at == ROSTER_DISPLAYS)
		return;
	text_copy(display.card, sizeof(display.card), roster_label(series, "card"));
	text_copy(display.crtc, sizeof(display.crtc), roster_label(series, "crtc"));
	for (; at && compare_displays(&roster->displays[at - 1], &display) > 0; at--)
		roster->displays[at] = roster->displays[at - 1];
	roster->displays[at] = display;
	roster->display_count++;
}

static bool has_owner(const struct series *series)
{
	return series->metric->per_process && isdigit((u8)*roster_label(series, "pid"));
}

void roster_note(struct roster *roster, const struct snapshot *interval)
{
	snapshot_for_each(series, interval) {
		const struct metric *metric = series->metric;
		struct roster_gpu *gpu;

		if (metric->place == PLACE_DISPLAY)
			add_display(roster, series);
		if (metric->place != PLACE_GPU && metric->place != PLACE_ENGINE)
			continue;
		gpu = add_gpu(roster, roster_label(series, "gpu"));
		if (!gpu)
			continue;
		gpu->metrics |= METRIC_BIT(metric->id);
		gpu->owned |= has_owner(series) ? METRIC_BIT(metric->id) : 0;
		add_engine(gpu, series_label(series, "engine"));
	}
}

/* Its own entry, or else a free one, or NULL. The kept process may push another out. */
static struct roster_process *process_entry(struct roster *roster, u64 id, bool kept)
{
	struct roster_process *spare = kept ? roster->processes : NULL;

	for (int i = 0; i < ROSTER_PROCESSES; i++) {
		if (roster->processes[i].id == id)
			return &roster->processes[i];
		if (!roster->processes[i].id)
			spare = &roster->processes[i];
	}
	return spare;
}

void roster_note_processes(struct roster *roster, const struct snapshot *interval, u64 kept_id)
{
	for (int i = 0; i < ROSTER_PROCESSES; i++) {
		struct roster_process *process = &roster->processes[i];

		if (process->id != kept_id &&
		    (process->exited || roster->intervals - process->seen_at > LINGER_INTERVALS))
			process->id = 0;
	}
	snapshot_for_each(series, interval) {
		struct roster_process *process;
		u64 id;

		if (series->metric->place == PLACE_DISPLAY || !has_owner(series))
			continue;
		id = roster_process_id(series);
		process = process_entry(roster, id, id == kept_id);
		if (!process || (process->id == id && process->seen_at == roster->intervals))
			continue;
		process->id = id;
		process->seen_at = roster->intervals;
		process->exited = series->exited;
		text_copy(process->gpu, sizeof(process->gpu), roster_label(series, "gpu"));
		text_copy(process->pid, sizeof(process->pid), roster_label(series, "pid"));
		text_copy(process->comm, sizeof(process->comm), roster_label(series, "comm"));
	}
}
