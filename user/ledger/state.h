/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The ledger's own state, shared by its files. */
#pragma once

#include "ledger/ledger.h"
#include "ledger/tables.h"
#include "ledger/task_names.h"

/* An amount as it stands, as the last interval left it, and as it stood at the last reset. */
enum mark {
	MARK_NOW,
	MARK_TAKEN,
	MARK_RESET,
	MARKS
};

/* The 64-bit total of one cell or histogram of the model. It outlives a recycled one. */
struct entry {
	struct entry *next;
	u64 key;
	u32 number; /* in the model's table; 0 once that is recycled */
	/* For a run histogram, the busy time: its sum and the job in flight. */
	u64 value[MARKS];
	u64 clock_ns;		      /* a clock's last reading, which wraps */
	u64 published;		      /* the most that a total has shown */
	struct histogram *histograms; /* MARKS of them, or NULL for a cell */
};

enum client_stage {
	CLIENT_LIVE,
	CLIENT_UNPUBLISHED, /* no new event can find it */
	CLIENT_RETIRED,	    /* its rows are recycled */
};

/* A process, or one of the three that stand for none, for unknown ones and for the rest. */
struct client {
	struct client *next;
	struct entry *entries;
	struct identity identity;
	u32 number;
	u32 pid;
	u32 pid_generation;
	enum client_stage stage;
	bool exited;
	u64 stage_ns;	 /* when it exited, or last changed stage */
	u64 identify_ns; /* when to look at its name again */
	u64 first_seen_ns;
};

struct ledger {
	struct model *model;
	struct store *store;
	struct ledger_options options;
	u64 start_ns;
	u64 mark_ns[MARKS];

	/* In the order in which they appeared. */
	struct client *clients;
	struct client **clients_end;
	unsigned int live_count;
	unsigned int retired_count;
	unsigned int rows_used[2]; /* cells, histograms */

	struct client *by_number[MAX_PROCESSES];
	bool cell_known[MAX_CELLS];
	bool histogram_known[MAX_HISTOGRAMS];
	u32 opened;  /* the store's count at the last search */
	u64 refused; /* likewise, at the last recycling */

	/* Series with their labels spelled out: drivers' notes, and clients past the limit. */
	struct snapshot notes;
	u64 notes_settled;
	struct snapshot settled[MARKS]; /* since MARK_TAKEN, and since MARK_RESET */
};

/* entries.c: finds new rows, and brings the totals up to date. */
void entries_discover(struct ledger *ledger, u64 now_ns);
void entries_read(struct ledger *ledger, struct client *client, u64 now_ns);
void entries_free(struct client *client);

/* clients.c: who the processes are, and recycling. */
struct client *client_of(struct ledger *ledger, u32 number, u64 now_ns);
void clients_identify(struct ledger *ledger, u64 now_ns, bool all);
void clients_recycle(struct ledger *ledger, u64 now_ns);
bool clients_crowded(const struct ledger *ledger);
void clients_trim(struct ledger *ledger, unsigned int keep);
void clients_free(struct ledger *ledger);

/* labels.c */
void client_labels(const struct ledger *ledger, const struct client *client, u64 key,
		   struct labels *labels, struct label_text *text);

/* report.c: adds a client's gain since a mark to a snapshot, under the labels of `as`. */
struct report {
	struct snapshot *snapshot;
	enum mark since;
	u64 now_ns;
	bool final;
	bool advance; /* the mark moves up to what was reported */
};

int report_client(struct ledger *ledger, const struct report *report, struct client *client,
		  const struct client *as);
int report_engines(struct ledger *ledger, const struct report *report);

/* unions.c: process and GPU busy time for the GPUs that keep no such clocks. */
int unions_estimate(struct snapshot *snapshot);
