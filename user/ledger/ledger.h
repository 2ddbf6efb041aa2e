/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads the model's tables into 64-bit totals, names their processes, and recycles their rows. */
#pragma once

#include "model/side.h"
#include "snapshots/snapshot.h"

struct ledger;
struct tables;
struct task_names;

struct ledger_options {
	struct task_names *names;
	unsigned int keep_exited;
};

/* `model` is the ledger's own handle on the tables. */
struct ledger *ledger_create(struct model *model, const struct ledger_options *options,
			     u64 start_ns);
void ledger_destroy(struct ledger *ledger);

/* Moves the start, for a feed that learns it after its drivers are set up. */
void ledger_begin(struct ledger *ledger, u64 start_ns);

/* Before process_pid_taken() in the loader: the old process keeps its name, the new one has none. */
void ledger_pid_taken(struct ledger *ledger, u32 pid, u64 now_ns);

/*
 * Upkeep. Returns how soon it wants to be called again. Spans from after `heard_ns` may still be on
 * their way, and need their processes.
 */
u64 ledger_tick(struct ledger *ledger, u64 now_ns, u64 heard_ns);

/*
 * Whether it needs no tick until a record comes, which the model then sends as soon as a process
 * comes or goes.
 */
bool ledger_doze(struct ledger *ledger, u64 now_ns);

/* Whether exited processes pile up, which only a take lets go. */
bool ledger_wants_take(const struct ledger *ledger);

/* Each adds series and late frames to an empty snapshot. `final`: nothing writes any more. */
int ledger_take(struct ledger *ledger, u64 now_ns, bool final, struct snapshot *interval);
int ledger_total(struct ledger *ledger, u64 now_ns, bool final, struct snapshot *total);
int ledger_reset(struct ledger *ledger, u64 now_ns);

/* Whether any engine is busy now. */
bool ledger_work_in_flight(const struct ledger *ledger);

/* The start of the watch, on the events' clock. */
u64 ledger_start_ns(const struct ledger *ledger);

/*
 * For series and late frames that are made in user space. What is added here shows in the next
 * interval and in the total. Whoever adds keeps the number of label sets bounded.
 */
struct snapshot *ledger_notes(struct ledger *ledger);

/* Room for the text of a key's labels. */
struct label_text {
	char key[3][16];
	char number[4][24];
	char name[5][3 * NAME_SIZE + 1];
};

/* The labels of a series key, or of a span's. They last until the next call on the ledger. */
void ledger_labels(struct ledger *ledger, u64 key, struct labels *labels, struct label_text *text);
