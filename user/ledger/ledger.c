// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "ledger/state.h"
#include "model/series.h"

#define DEFAULT_KEEP_EXITED 4096
#define TICK_NS (250 * NS_PER_MS)
#define CROWDED_TICK_NS (25 * NS_PER_MS)

/* A 32-bit bucket takes more than an hour to wrap at a million events a second. */
#define READ_AT_LEAST_EVERY_NS (60 * NS_PER_S)

struct ledger *ledger_create(struct model *model, const struct ledger_options *options,
			     u64 start_ns)
{
	struct ledger *ledger = calloc(1, sizeof(*ledger));

	if (!ledger)
		return NULL;
	ledger->model = model;
	ledger->store = side_store(model);
	ledger->options = *options;
	if (!options->keep_exited)
		ledger->options.keep_exited = DEFAULT_KEEP_EXITED;
	ledger->processes_end = &ledger->processes;
	ledger_begin(ledger, start_ns);
	return ledger;
}

void ledger_begin(struct ledger *ledger, u64 start_ns)
{
	ledger->start_ns = ledger->store->start_ns = start_ns;
	for (int checkpoint = 0; checkpoint < CHECKPOINTS; checkpoint++)
		ledger->checkpoint_ns[checkpoint] = start_ns;
}

void ledger_destroy(struct ledger *ledger)
{
	if (!ledger)
		return;
	processes_free(ledger);
	free(ledger->late_records);
	snapshot_clear(&ledger->notes);
	for (int checkpoint = 0; checkpoint < CHECKPOINTS; checkpoint++)
		snapshot_clear(&ledger->settled[checkpoint]);
	free(ledger);
}

u64 ledger_start_ns(const struct ledger *ledger)
{
	return ledger->start_ns;
}

bool ledger_work_in_flight(const struct ledger *ledger)
{
	const struct store *store = ledger->store;

	for (u32 number = 1; number < MAX_ENGINES; number++)
		if (store->engines[number].since_ns)
			return true;
	for (const struct cell *cell = store->cells; cell < store->cells + MAX_CELLS; cell++)
		if ((KEY_METRIC(cell->key) == METRIC_ENGINE_BUSY ||
		     KEY_METRIC(cell->key) == METRIC_GROUP_RESIDENT) &&
		    cell->value & CLOCK_INSIDE)
			return true;
	return false;
}

struct snapshot *ledger_notes(struct ledger *ledger)
{
	return &ledger->notes;
}

static void read_all(struct ledger *ledger, u64 now_ns)
{
	for (struct tracked_process *tracked = ledger->processes; tracked; tracked = tracked->next)
		entries_read(ledger, tracked, now_ns);
	ledger->checkpoint_ns[CHECKPOINT_NOW] = now_ns;
}

u64 ledger_tick(struct ledger *ledger, u64 now_ns, u64 heard_ns)
{
	ledger->heard_ns = heard_ns;
	entries_discover(ledger, now_ns);
	processes_identify(ledger, now_ns, false);
	processes_recycle(ledger, now_ns);
	/* Those that an interval has yet to name stay, up to the same bound as for a total. */
	processes_trim(ledger, ledger->options.keep_exited > DEFAULT_KEEP_EXITED ?
				       ledger->options.keep_exited :
				       DEFAULT_KEEP_EXITED);
	if (now_ns - ledger->checkpoint_ns[CHECKPOINT_NOW] > READ_AT_LEAST_EVERY_NS)
		read_all(ledger, now_ns);
	return processes_crowded(ledger) && !processes_settled(ledger, now_ns) ? CROWDED_TICK_NS :
										 TICK_NS;
}

bool ledger_doze(struct ledger *ledger, u64 now_ns)
{
	/* A process that comes from here on rouses us, and one that came just before is found now. */
	__atomic_store_n(&ledger->store->dozing, true, __ATOMIC_SEQ_CST);
	entries_discover(ledger, now_ns);
	if (!processes_settled(ledger, now_ns))
		ledger->store->dozing = false;
	return ledger->store->dozing;
}

bool ledger_wants_take(const struct ledger *ledger)
{
	return ledger->retired_count > 2 * ledger->options.keep_exited;
}

static int refresh(struct ledger *ledger, u64 now_ns, bool final)
{
	int error = 0;

	entries_discover(ledger, now_ns);
	processes_identify(ledger, now_ns, final || !ledger->options.names->use_proc);
	read_all(ledger, now_ns);
	/* A noted gauge is newer than the one that it replaces. */
	ledger->notes.offset_ns = ++ledger->notes_settled;
	for (enum checkpoint since = CHECKPOINT_TAKEN; since < CHECKPOINTS && !error; since++)
		error = snapshot_merge_series(&ledger->settled[since], &ledger->notes);
	snapshot_clear(&ledger->notes);
	return error;
}

static int ledger_report(struct ledger *ledger, const struct report *report)
{
	struct snapshot *snapshot = report->snapshot;
	int error = refresh(ledger, report->now_ns, report->final);

	snapshot->offset_ns = ledger->checkpoint_ns[report->since] - ledger->start_ns;
	snapshot->duration_ns = report->now_ns - ledger->checkpoint_ns[report->since];
	if (!error)
		error = snapshot_merge_series(snapshot, &ledger->settled[report->since]);
	snapshot_for_each(series, snapshot)
		series->gauge_at_ns = 0;
	for (struct tracked_process *tracked = ledger->processes; tracked && !error;
	     tracked = tracked->next)
		error = report_process(ledger, report, tracked, tracked);
	if (!error)
		error = report_engines(ledger, report);
	return error ? error : unions_estimate(snapshot);
}

int ledger_take(struct ledger *ledger, u64 now_ns, bool final, struct snapshot *interval)
{
	int error = ledger_report(
		ledger, &(struct report){ interval, CHECKPOINT_TAKEN, now_ns, final, true });

	snapshot_clear(&ledger->settled[CHECKPOINT_TAKEN]);
	ledger->checkpoint_ns[CHECKPOINT_TAKEN] = now_ns;
	processes_trim(ledger, ledger->options.keep_exited);
	return error;
}

int ledger_total(struct ledger *ledger, u64 now_ns, bool final, struct snapshot *total)
{
	return ledger_report(ledger, &(struct report){ total, CHECKPOINT_RESET, now_ns, final });
}

static int reset_entry(struct entry *entry)
{
	entry->published = 0;
	for (enum checkpoint since = CHECKPOINT_TAKEN; since < CHECKPOINTS; since++) {
		entry->value[since] = entry->value[CHECKPOINT_NOW];
		if (!entry->histograms)
			continue;
		histogram_free(&entry->histograms[since]);
		if (histogram_merge(&entry->histograms[since], &entry->histograms[CHECKPOINT_NOW]))
			return -ENOMEM;
	}
	return 0;
}

int ledger_reset(struct ledger *ledger, u64 now_ns)
{
	int error = refresh(ledger, now_ns, false);

	processes_trim(ledger, 0);
	for (struct tracked_process *tracked = ledger->processes; tracked; tracked = tracked->next)
		for (struct entry *entry = tracked->entries; entry && !error; entry = entry->next)
			error = reset_entry(entry);
	for (enum checkpoint since = CHECKPOINT_TAKEN; since < CHECKPOINTS; since++) {
		snapshot_clear(&ledger->settled[since]);
		ledger->checkpoint_ns[since] = now_ns;
	}
	return error;
}

void ledger_pid_taken(struct ledger *ledger, u32 pid, u64 now_ns)
{
	u32 number = side_find(ledger->model, entry_key(TABLE_PROCESSES, pid));
	struct tracked_process *tracked = number ? tracked_of(ledger, number, now_ns) : NULL;

	if (tracked && !ledger->options.names->use_proc)
		task_names_identify(ledger->options.names, pid, &tracked->identity);
	task_names_forget(ledger->options.names, pid);
}
