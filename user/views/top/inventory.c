// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Collects the names that snapshots hold. */
#include "views/top/inventory.h"

#include <ctype.h>
#include <string.h>

#include "util/text.h"

#define LINGER_INTERVALS 10

u64 inventory_id(const char *first, const char *second, const char *third)
{
	return text_hash(text_hash(text_hash(TEXT_HASH_START, first), second), third) ?: 1;
}

const char *inventory_name(const struct series *series)
{
	const char *name = series_label(series, "comm");

	if (name || series_label(series, "pid"))
		return name ? name : "";
	return series_label(series, "app") ?: series_text(series, "cgroup");
}

u64 inventory_process_id(const struct series *series)
{
	const char *pid = series_label(series, "pid");

	return inventory_id(series_text(series, "gpu"), pid ? pid : "",
			    pid ? series_text(series, "pid_generation") : inventory_name(series));
}

const struct inventory_gpu *inventory_gpu(const struct inventory *inventory, const char *name)
{
	for (int i = 0; i < inventory->gpu_count; i++)
		if (!strncmp(inventory->gpus[i].name, name, INVENTORY_NAME_SIZE - 1))
			return &inventory->gpus[i];
	return NULL;
}

int inventory_engine(const struct inventory_gpu *gpu, const char *name)
{
	for (int i = 0; i < gpu->engine_count; i++)
		if (!strncmp(gpu->engines[i], name, INVENTORY_NAME_SIZE - 1))
			return i;
	return -1;
}

bool inventory_display_has(const struct inventory_display *display, const struct series *series)
{
	return series->metric->place == PLACE_DISPLAY &&
	       !strncmp(display->crtc, series_text(series, "crtc"), sizeof(display->crtc) - 1) &&
	       !strncmp(display->card, series_text(series, "card"), sizeof(display->card) - 1);
}

static struct inventory_gpu *add_gpu(struct inventory *inventory, const char *name)
{
	const struct inventory_gpu *known = inventory_gpu(inventory, name);
	int at = inventory->gpu_count;

	if (known)
		return &inventory->gpus[known - inventory->gpus];
	if (at == INVENTORY_GPUS)
		return NULL;
	for (inventory->gpu_count++; at && strverscmp(inventory->gpus[at - 1].name, name) > 0; at--)
		inventory->gpus[at] = inventory->gpus[at - 1];
	inventory->gpus[at] = (struct inventory_gpu){ 0 };
	text_copy(inventory->gpus[at].name, INVENTORY_NAME_SIZE, name);
	return &inventory->gpus[at];
}

/* By name, but Mali's third slot comes third. */
static int compare_engines(const char *a, const char *b)
{
	int order = !strcmp(a, "compute-only") - !strcmp(b, "compute-only");

	return order ? order : strverscmp(a, b);
}

static void add_engine(struct inventory_gpu *gpu, const char *name)
{
	int at = gpu->engine_count;

	if (!name || at == INVENTORY_ENGINES || inventory_engine(gpu, name) >= 0)
		return;
	for (gpu->engine_count++; at && compare_engines(gpu->engines[at - 1], name) > 0; at--)
		memcpy(gpu->engines[at], gpu->engines[at - 1], INVENTORY_NAME_SIZE);
	text_copy(gpu->engines[at], INVENTORY_NAME_SIZE, name);
}

static int compare_displays(const struct inventory_display *a, const struct inventory_display *b)
{
	int order = strverscmp(a->card, b->card);

	return order ? order : strverscmp(a->crtc, b->crtc);
}

static void add_display(struct inventory *inventory, const struct series *series)
{
	struct inventory_display display;
	int at;

	for (at = 0; at < inventory->display_count; at++)
		if (inventory_display_has(&inventory->displays[at], series))
			return;
	if (at == INVENTORY_DISPLAYS)
		return;
	text_copy(display.card, sizeof(display.card), series_text(series, "card"));
	text_copy(display.crtc, sizeof(display.crtc), series_text(series, "crtc"));
	for (; at && compare_displays(&inventory->displays[at - 1], &display) > 0; at--)
		inventory->displays[at] = inventory->displays[at - 1];
	inventory->displays[at] = display;
	inventory->display_count++;
}

static bool has_owner(const struct series *series)
{
	const char *pid = series_label(series, "pid");

	return series->metric->per_process && (pid ? isdigit((u8)*pid) : *inventory_name(series));
}

void inventory_note(struct inventory *inventory, const struct snapshot *interval)
{
	snapshot_for_each(series, interval) {
		const struct metric *metric = series->metric;
		struct inventory_gpu *gpu;

		if (metric->place == PLACE_NOWHERE && metric->per_process)
			inventory->app_metrics |= METRIC_BIT(metric->id);
		if (metric->place == PLACE_DISPLAY)
			add_display(inventory, series);
		if (metric->place != PLACE_GPU && metric->place != PLACE_ENGINE)
			continue;
		gpu = add_gpu(inventory, series_text(series, "gpu"));
		if (!gpu)
			continue;
		gpu->metrics |= METRIC_BIT(metric->id);
		gpu->owned |= has_owner(series) ? METRIC_BIT(metric->id) : 0;
		add_engine(gpu, series_label(series, "engine"));
	}
}

/* Its own entry, or else a free one, or NULL. The kept process may push another out. */
static struct inventory_process *process_entry(struct inventory *inventory, u64 id, bool kept)
{
	struct inventory_process *spare = NULL;

	/* It is mostly found at once, where the search for a free one began. */
	for (u64 at = id >> 32; at < (id >> 32) + INVENTORY_PROCESSES; at++) {
		struct inventory_process *process = &inventory->processes[at % INVENTORY_PROCESSES];

		if (process->id == id)
			return process;
		if (!process->id && !spare)
			spare = process;
	}
	return spare || !kept ? spare : inventory->processes;
}

void inventory_note_processes(struct inventory *inventory, const struct snapshot *interval,
			      u64 kept_id)
{
	for (int i = 0; i < INVENTORY_PROCESSES; i++) {
		struct inventory_process *process = &inventory->processes[i];

		if (process->id != kept_id &&
		    (process->exited || inventory->intervals - process->seen_at > LINGER_INTERVALS))
			process->id = 0;
	}
	snapshot_for_each(series, interval) {
		struct inventory_process *process;
		u64 id;

		/* A gauge is there in every interval, and keeps its own row. */
		if (series->metric->place == PLACE_DISPLAY || series->metric->kind == KIND_GAUGE ||
		    series->metric->place == PLACE_NOWHERE || !has_owner(series))
			continue;
		id = inventory_process_id(series);
		process = process_entry(inventory, id, id == kept_id);
		if (!process || (process->id == id && process->seen_at == inventory->intervals))
			continue;
		process->id = id;
		process->seen_at = inventory->intervals;
		process->exited = series->exited;
		text_copy(process->gpu, sizeof(process->gpu), series_text(series, "gpu"));
		text_copy(process->pid, sizeof(process->pid), series_text(series, "pid"));
		text_copy(process->comm, sizeof(process->comm), inventory_name(series));
	}
}
