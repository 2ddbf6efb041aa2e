/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The ledger's own state, shared by its files. */
#pragma once

#include "ledger/ledger.h"
#include "ledger/tables.h"
#include "ledger/task_names.h"

/* An amount as it stands, as the last interval left it, and as it stood at the last reset. */
enum checkpoint {
	CHECKPOINT_NOW,
	CHECKPOINT_TAKEN,
	CHECKPOINT_RESET,
	CHECKPOINTS
};

/* The 64-bit total of one cell or histogram of the model. It outlives a recycled one. */
struct entry {
	struct entry *next;
	u64 key;
	u32 number; /* in the model's table; 0 once that is recycled */
	/* For a run histogram, the busy time: its sum and the job in flight. */
	u64 value[CHECKPOINTS];
	u64 clock_ns;		      /* a clock's last reading, which wraps */
	u64 peak;		      /* of a gauge of memory */
	u64 published;		      /* the most that a total has shown */
	struct histogram *histograms; /* CHECKPOINTS of them, or NULL for a cell */
};

enum tracked_stage {
	TRACKED_LIVE,
	TRACKED_UNPUBLISHED, /* no new event can find it */
	TRACKED_RETIRED,     /* its rows are recycled */
};

/* A process, or one of the three that stand for none, for unknown ones and for the rest. */
struct tracked_process {
	struct tracked_process *next;
	struct entry *entries;
	struct identity identity;
	u32 number;
	u32 pid;
	u32 pid_generation;
	enum tracked_stage stage;
	bool exited;
	bool serves;  /* it is a compositor, so the frames counted before that was known are none */
	u64 stage_ns; /* when it exited, or last changed stage */
	u64 identify_ns; /* when to look at its name again */
	u64 first_seen_ns;
	u64 activity; /* without /proc: what it had done when its linger began */
};

struct ledger {
	struct model *model;
	struct store *store;
	struct ledger_options options;
	u64 start_ns;
	u64 heard_ns; /* see ledger_tick() */
	u64 checkpoint_ns[CHECKPOINTS];

	/* In the order in which they appeared. */
	struct tracked_process *processes;
	struct tracked_process **processes_end;
	unsigned int live_count;
	unsigned int retired_count;
	unsigned int rows_used[2]; /* cells, histograms */

	struct tracked_process *by_number[MAX_PROCESSES];
	u64 freed_ns[MAX_PROCESSES]; /* when each number was last given back */
	bool cell_known[MAX_CELLS];
	bool histogram_known[MAX_HISTOGRAMS];
	u32 opened;  /* the store's count at the last search */
	u64 refused; /* likewise, at the last recycling */

	struct late_frame *late_records; /* or NULL */
	u64 late_record_count;

	/* Series with their labels spelled out: drivers' notes, and processes past the limit. */
	struct snapshot notes;
	u64 notes_settled;
	struct snapshot
		settled[CHECKPOINTS]; /* since CHECKPOINT_TAKEN, and since CHECKPOINT_RESET */
};

/* entries.c: finds new rows, and brings the totals up to date. */
void entries_discover(struct ledger *ledger, u64 now_ns);
void entries_read(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns);
void entries_free(struct tracked_process *tracked);

/* processes.c: who the processes are, and recycling. */
struct tracked_process *tracked_of(struct ledger *ledger, u32 number, u64 now_ns);
/* The same for a key, with its name if that can be had. NULL if the key is damaged. */
const struct tracked_process *tracked_of_key(struct ledger *ledger, u64 key);
void processes_identify(struct ledger *ledger, u64 now_ns, bool all);
void processes_recycle(struct ledger *ledger, u64 now_ns);
bool processes_settled(const struct ledger *ledger, u64 now_ns);
bool processes_crowded(const struct ledger *ledger);
void processes_trim(struct ledger *ledger, unsigned int keep);
void processes_free(struct ledger *ledger);

/* labels.c */
void tracked_labels(const struct ledger *ledger, const struct tracked_process *tracked, u64 key,
		    struct labels *labels, struct label_text *text);

/* report.c: adds a process's gain since a checkpoint to a snapshot, under the labels of `as`. */
struct report {
	struct snapshot *snapshot;
	enum checkpoint since;
	u64 now_ns;
	bool final;
	bool advance; /* the checkpoint moves up to what was reported */
};

int report_process(struct ledger *ledger, const struct report *report,
		   struct tracked_process *tracked, const struct tracked_process *as);
int report_engines(struct ledger *ledger, const struct report *report);

/* unions.c: process and GPU busy time for the GPUs that keep no such clocks. */
int unions_estimate(struct snapshot *snapshot);
