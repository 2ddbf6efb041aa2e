/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * What has been seen so far: GPUs, engines, displays, and the metrics that each GPU can give. It
 * tells an idle interval (zero) from what a driver cannot know (a dash), and keeps rows in place.
 */
#pragma once

#include "snapshots/snapshot.h"

#define INVENTORY_GPUS 16
#define INVENTORY_ENGINES 16
#define INVENTORY_DISPLAYS 16
#define INVENTORY_PROCESSES 64
#define INVENTORY_NAME_SIZE 64

struct inventory_gpu {
	char name[INVENTORY_NAME_SIZE];
	u64 metrics; /* METRIC_BITs */
	u64 owned;   /* those that have come with a process */
	int engine_count;
	char engines[INVENTORY_ENGINES][INVENTORY_NAME_SIZE];
};

struct inventory_display {
	char card[16]; /* empty where it is not known */
	char crtc[16];
};

/* A process that worked lately. */
struct inventory_process {
	u64 id;
	u64 seen_at; /* in intervals */
	char gpu[INVENTORY_NAME_SIZE];
	char pid[16];
	char comm[INVENTORY_NAME_SIZE];
	bool exited;
};

/* All zeros is a valid empty inventory. GPUs, engines and displays are kept sorted. */
struct inventory {
	u64 intervals;	 /* the caller counts them */
	u64 app_metrics; /* METRIC_BITs */
	int gpu_count;
	int display_count;
	struct inventory_gpu gpus[INVENTORY_GPUS];
	struct inventory_display displays[INVENTORY_DISPLAYS];
	struct inventory_process processes[INVENTORY_PROCESSES];
};

void inventory_note(struct inventory *inventory, const struct snapshot *interval);

/* Keeps a row for each process for some intervals after its last job, and always for `kept_id`. */
void inventory_note_processes(struct inventory *inventory, const struct snapshot *interval,
			      u64 kept_id);

/* NULL and -1 for what the inventory does not hold. */
const struct inventory_gpu *inventory_gpu(const struct inventory *inventory, const char *name);
int inventory_engine(const struct inventory_gpu *gpu, const char *name);

bool inventory_display_has(const struct inventory_display *display, const struct series *series);

/* Of a process, or of a group of them. Never NULL. */
const char *inventory_name(const struct series *series);

/* Names a thing across snapshots, by up to three strings. It is never 0. */
u64 inventory_id(const char *first, const char *second, const char *third);

/* A process on a GPU, whatever it is called now. */
u64 inventory_process_id(const struct series *series);

/* All the processes of a GPU. */
static inline u64 inventory_total_id(const char *gpu)
{
	return inventory_id(gpu, "all", "");
}
