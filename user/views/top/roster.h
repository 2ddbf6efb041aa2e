/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * What has been seen so far: GPUs, engines, displays, and the metrics that each GPU can give. It
 * tells an idle interval (zero) from what a driver cannot know (a dash), and keeps rows in place.
 */
#pragma once

#include "snapshots/snapshot.h"

#define ROSTER_GPUS 16
#define ROSTER_ENGINES 16
#define ROSTER_DISPLAYS 16
#define ROSTER_PROCESSES 64
#define ROSTER_NAME_SIZE 64

#define METRIC_BIT(id) (1ULL << (id))
_Static_assert(METRIC_COUNT <= 64, "a set of metrics is one word");

struct roster_gpu {
	char name[ROSTER_NAME_SIZE];
	u64 metrics; /* METRIC_BITs */
	u64 owned;   /* those that have come with a process */
	int engine_count;
	char engines[ROSTER_ENGINES][ROSTER_NAME_SIZE];
};

struct roster_display {
	char card[16]; /* empty where it is not known */
	char crtc[16];
};

/* A process that worked lately. */
struct roster_process {
	u64 id;
	u64 seen_at; /* in intervals */
	char gpu[ROSTER_NAME_SIZE];
	char pid[16];
	char comm[ROSTER_NAME_SIZE];
	bool exited;
};

/* All zeros is a valid empty roster. GPUs, engines and displays are kept sorted. */
struct roster {
	u64 intervals; /* the caller counts them */
	int gpu_count;
	int display_count;
	struct roster_gpu gpus[ROSTER_GPUS];
	struct roster_display displays[ROSTER_DISPLAYS];
	struct roster_process processes[ROSTER_PROCESSES];
};

void roster_note(struct roster *roster, const struct snapshot *interval);

/* Keeps a row for each process for some intervals after its last job, and always for `kept_id`. */
void roster_note_processes(struct roster *roster, const struct snapshot *interval, u64 kept_id);

/* NULL and -1 for what the roster does not hold. */
const struct roster_gpu *roster_gpu(const struct roster *roster, const char *name);
int roster_engine(const struct roster_gpu *gpu, const char *name);

bool roster_display_has(const struct roster_display *display, const struct series *series);

/* A label's value, or "". */
const char *roster_label(const struct series *series, const char *key);

/* Names a thing across snapshots, by up to three strings. It is never 0. */
u64 roster_id(const char *first, const char *second, const char *third);

/* A process on a GPU, whatever it is called now. */
u64 roster_process_id(const struct series *series);

/* All the processes of a GPU. */
static inline u64 roster_total_id(const char *gpu)
{
	return roster_id(gpu, "all", "");
}
