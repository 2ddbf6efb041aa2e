/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The record of one late frame. docs/frames.md explains the fields. */
#pragma once

#include <jansson.h>

#include "model/app_state.h"
#include "snapshots/metrics.h"

#define LATE_WORD_SIZE 48
#define LATE_NAME_SIZE 128
#define LATE_LISTED 3
#define LATE_STAGES 4
#define WHOLE_PPB 1000000000

/* For a number of which 0 is a measurement. */
struct optional {
	u64 known;
	u64 value;
};

struct late_process {
	char pid[LATE_WORD_SIZE];
	char comm[LATE_NAME_SIZE];
	u64 ns;
};

struct late_uid {
	char uid[LATE_WORD_SIZE];
	struct optional busy_ppb;
};

/* What the GPU did between the frame before and this one. */
struct late_gpu {
	struct optional busy_ppb;
	u64 busy_over_ns;
	char basis[LATE_WORD_SIZE];
	struct late_process processes[LATE_LISTED];
	struct late_uid uids[LATE_LISTED];
	u64 power_ups, power_up_ns;
	u64 page_faults, page_fault_ns;
	bool incomplete;
};

/* A dump has a list for each. */
enum late_kind {
	LATE_FLIP,
	LATE_APP_FRAME,
	LATE_PAUSE,
	LATE_KINDS
};

/* What is not known is 0 or "". Text is hostile. Start from all zeros: bytes are compared. */
struct late_frame {
	u64 at_ns; /* from the start of the watch */
	u64 late_ns, interval_ns, cadence_ns, period_ns, held_ns;
	char card[LATE_WORD_SIZE], crtc[LATE_WORD_SIZE];
	char cause[LATE_WORD_SIZE], reason[LATE_WORD_SIZE], blocker[LATE_NAME_SIZE];
	bool estimate;
	struct late_process process; /* whose frame it is */
	u64 framebuffer, hertz;
	struct optional stage_ns[LATE_STAGES];
	struct late_gpu gpu;
	enum late_kind kind;
	u64 target_ns;		    /* stands in for `cadence_ns` */
	char state[LATE_WORD_SIZE]; /* of a pause */
	struct optional cpu_ns[CPU_STATES];
	struct late_process client; /* of the compositor that made the flip */
};

/* All zeros is an empty list. */
struct late_list {
	struct late_frame *items;
	size_t count;
};

#define late_list_for_each(frame, list)                \
	for (struct late_frame *frame = (list)->items; \
	     frame && frame < (list)->items + (list)->count; frame++)

/* A cause or a reason. Records hold them by name, so a later release's survive a merge. */
struct late_word {
	const char *key; /* "cause", "reason" or a thread's "state"; NULL ends the table */
	const char *name;
	const char *phrase;
};

extern const struct late_word late_words[];

/* NULL if there is none. */
const struct late_word *late_word_find(const char *key, const char *name);
const char *late_stage_name(unsigned int stage);
const char *late_state_name(enum cpu_state state);
/* CPU_STATES for a name that is not known. */
enum cpu_state late_state_find(const char *name);

/* The key of a kind's list in a dump. */
const char *late_kind_key(enum late_kind kind);

/* For dumps. Reading leaves out whatever has the wrong type or an absurd value. */
json_t *late_frame_to_json(const struct late_frame *frame);
void late_frame_from_json(struct late_frame *frame, const json_t *object);

/* An order to break ties by. 0 only for equal records. */
int late_frame_compare(const struct late_frame *a, const struct late_frame *b);

int late_list_insert(struct late_list *list, size_t at, const struct late_frame *frame);
void late_list_remove(struct late_list *list, size_t at);
bool late_list_has(const struct late_list *list, const struct late_frame *frame);
void late_list_clear(struct late_list *list);
