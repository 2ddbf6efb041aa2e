// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Names the model's processes, and recycles the rows of those that are over. */
#include <stdlib.h>

#include "ledger/state.h"
#include "model/process.h"
#include "model/series.h"
#include "util/clock.h"
#include "util/text.h"

/* How long an exited process keeps its rows, for jobs that the GPU still has queued. */
#define LINGER_NS (2 * NS_PER_S)
#define CROWDED_LINGER_NS (50 * NS_PER_MS)

/* Far longer than any program runs: each does so without sleeping or being preempted. */
#define GRACE_NS (20 * NS_PER_MS)

#define IDENTIFY_SOONEST_NS (500 * NS_PER_MS)
#define YOUNG_NS (3 * NS_PER_S)
#define IDENTIFY_LATEST_NS (30 * NS_PER_S)

static u64 activity_of(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns)
{
	u64 sum = 0;

	entries_read(ledger, tracked, now_ns);
	for (const struct entry *entry = tracked->entries; entry; entry = entry->next)
		sum += entry->value[CHECKPOINT_NOW];
	return sum;
}

/* The exit event is the main thread's, which others may outlive. Without /proc, only work tells. */
static bool works_on(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns)
{
	u64 before = tracked->activity;

	if (ledger->options.names->use_proc ||
	    ledger->store->processes[tracked->number].live_pid != tracked->pid)
		return false;
	tracked->activity = activity_of(ledger, tracked, now_ns);
	return tracked->activity != before;
}

static void identify(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns)
{
	const struct process *process = &ledger->store->processes[tracked->number];
	struct identity *identity = &tracked->identity;
	/* Once another task has its pid, what is said of that pid is not about it. */
	bool has_pid = process->live_pid == tracked->pid || !process->exited;
	bool alive = has_pid && task_names_identify(ledger->options.names, tracked->pid, identity);
	bool ended = process->exited && !(alive && identity->runs_on);
	u64 age_ns = now_ns - tracked->first_seen_ns;

	if (process->comm[0] && (ended || !identity->comm[0]))
		text_to_utf8(identity->comm, sizeof(identity->comm), process->comm, COMM_SIZE);
	if (ended && (!tracked->exited || tracked->stage_ns > now_ns)) {
		tracked->stage_ns = now_ns;
		works_on(ledger, tracked, now_ns);
	} else if (!alive && !tracked->exited) {
		/* /proc tells of the present, and the events that are being read may be far behind. */
		tracked->stage_ns = later_of(now_ns, clock_monotonic_ns());
	}
	tracked->exited |= ended || !alive;
	/* A young process may still exec or rename itself; an old one hardly does. */
	age_ns = age_ns < IDENTIFY_LATEST_NS ? age_ns : IDENTIFY_LATEST_NS;
	tracked->identify_ns = now_ns + later_of(age_ns, IDENTIFY_SOONEST_NS);
}

struct tracked_process *tracked_of(struct ledger *ledger, u32 number, u64 now_ns)
{
	struct tracked_process *tracked = ledger->by_number[number];
	u64 key = ledger->store->processes[number].key;

	if (tracked)
		return tracked;
	/* A process is claimed a moment before its key is written: look again next time. */
	if (number >= PROCESS_FIRST && !key)
		return NULL;
	tracked = malloc(sizeof(*tracked));
	if (!tracked)
		return NULL;
	*tracked = (struct tracked_process){ .identity.uid = UID_NONE,
					     .number = number,
					     .pid = (u32)KEY_IDENTITY(key),
					     .first_seen_ns = now_ns };
	if (number >= PROCESS_FIRST) {
		for (const struct tracked_process *earlier = ledger->processes; earlier;
		     earlier = earlier->next)
			if (earlier->pid == tracked->pid)
				tracked->pid_generation = earlier->pid_generation + 1;
		identify(ledger, tracked, now_ns);
		ledger->live_count++;
	}
	*ledger->processes_end = tracked;
	ledger->processes_end = &tracked->next;
	ledger->by_number[number] = tracked;
	return tracked;
}

void processes_identify(struct ledger *ledger, u64 now_ns, bool all)
{
	for (struct tracked_process *tracked = ledger->processes; tracked;
	     tracked = tracked->next) {
		if (tracked->number < PROCESS_FIRST || tracked->stage != TRACKED_LIVE)
			continue;
		if (all || now_ns >= tracked->identify_ns ||
		    ((!tracked->exited || tracked->stage_ns > now_ns) &&
		     ledger->store->processes[tracked->number].exited))
			identify(ledger, tracked, now_ns);
	}
}

const struct tracked_process *tracked_of_key(struct ledger *ledger, u64 key)
{
	u64 now_ns = side_now(ledger->model);
	const struct tracked_process *tracked =
		KEY_PROCESS(key) < MAX_PROCESSES ? tracked_of(ledger, KEY_PROCESS(key), now_ns) :
						   NULL;

	if (tracked && tracked->number >= PROCESS_FIRST && !tracked->identity.comm[0])
		processes_identify(ledger, now_ns, !ledger->options.names->use_proc);
	return tracked;
}

/* None is young enough to change its name, or has rows to give back. */
bool processes_settled(const struct ledger *ledger, u64 now_ns)
{
	for (const struct tracked_process *tracked = ledger->processes; tracked;
	     tracked = tracked->next)
		if (tracked->number >= PROCESS_FIRST && tracked->stage != TRACKED_RETIRED &&
		    (tracked->exited || ledger->store->processes[tracked->number].exited ||
		     now_ns < tracked->first_seen_ns + YOUNG_NS))
			return false;
	return true;
}

bool processes_crowded(const struct ledger *ledger)
{
	return ledger->live_count > MAX_PROCESSES / 8 || ledger->rows_used[0] > MAX_CELLS / 4 ||
	       ledger->rows_used[1] > MAX_HISTOGRAMS / 4;
}

static bool is_idle(const struct ledger *ledger, const struct tracked_process *tracked)
{
	const struct store *store = ledger->store;

	for (u32 number = 1; number < MAX_ENGINES; number++)
		if (store->engines[number].since_ns &&
		    store->engines[number].process == tracked->number)
			return false;
	for (const struct entry *entry = tracked->entries; entry; entry = entry->next)
		if (metrics[KEY_METRIC(entry->key)].storage == STORAGE_CLOCK &&
		    store->cells[entry->number].value & CLOCK_INSIDE)
			return false;
	return true;
}

static void unpublish(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns)
{
	struct process *process = &ledger->store->processes[tracked->number];

	identify(ledger, tracked, now_ns);
	/* Its pid may be a new process's key by now. */
	if (side_find(ledger->model, process->key) == tracked->number)
		side_unpublish(ledger->model, process->key);
	process->live_pid = PID_NONE;
	process->owner += OWNER_GENERATION;
	tracked->stage = TRACKED_UNPUBLISHED;
	/* The grace runs from this moment, however long ago the tick began. */
	tracked->stage_ns = ledger->model->tables->in_kernel ? clock_monotonic_ns() : now_ns;
}

static void retire(struct ledger *ledger, struct tracked_process *tracked, u64 now_ns)
{
	struct tables *tables = ledger->model->tables;

	entries_read(ledger, tracked, now_ns);
	for (struct entry *entry = tracked->entries; entry; entry = entry->next) {
		bool histogram = entry->histograms;

		side_unpublish(ledger->model, entry->key);
		(histogram ? ledger->histogram_known : ledger->cell_known)[entry->number] = false;
		tables_release(tables, histogram ? TABLE_HISTOGRAMS : TABLE_CELLS, entry->number);
		ledger->rows_used[histogram]--;
		entry->number = 0;
	}
	tables_release(tables, TABLE_PROCESSES, tracked->number);
	ledger->by_number[tracked->number] = NULL;
	tracked->stage = TRACKED_RETIRED;
	tracked->stage_ns = ledger->freed_ns[tracked->number] = now_ns;
	ledger->live_count--;
	ledger->retired_count++;
}

/* Processes that were sent to "other" while the tables were full may try again. */
static void reopen_spilled_lanes(struct ledger *ledger)
{
	for (u32 number = PROCESS_FIRST; number < MAX_PROCESSES; number++) {
		struct lane *lane = ledger->store->processes[number].lanes;

		for (u32 engine = 0; engine < MAX_ENGINES; engine++, lane++) {
			u16 *histograms[] = { &lane->run, &lane->wait, &lane->latency };

			for (size_t i = 0; i < ARRAY_SIZE(histograms); i++)
				if (*histograms[i] && *histograms[i] < RESERVED_HISTOGRAMS)
					*histograms[i] = 0;
		}
	}
}

void processes_recycle(struct ledger *ledger, u64 now_ns)
{
	u64 linger_ns = processes_crowded(ledger) ? CROWDED_LINGER_NS : LINGER_NS;
	u64 grace_ns = ledger->model->tables->in_kernel ? GRACE_NS : 0;
	unsigned int retired_before = ledger->retired_count;

	for (struct tracked_process *tracked = ledger->processes; tracked;
	     tracked = tracked->next) {
		if (!tracked->exited || tracked->stage == TRACKED_RETIRED ||
		    !is_idle(ledger, tracked))
			continue;
		if (tracked->stage == TRACKED_LIVE && now_ns >= tracked->stage_ns + linger_ns) {
			if (works_on(ledger, tracked, now_ns))
				tracked->stage_ns = now_ns;
			else
				unpublish(ledger, tracked, now_ns);
		}
		if (tracked->stage == TRACKED_UNPUBLISHED &&
		    ledger->heard_ns >= tracked->stage_ns + grace_ns)
			retire(ledger, tracked, now_ns);
	}
	if (ledger->retired_count > retired_before && ledger->store->refused != ledger->refused) {
		ledger->refused = ledger->store->refused;
		reopen_spilled_lanes(ledger);
	}
}

static void tracked_free(struct tracked_process *tracked)
{
	entries_free(tracked);
	free(tracked->identity.cgroup);
	free(tracked);
}

void processes_trim(struct ledger *ledger, unsigned int keep)
{
	static const struct tracked_process other = { .number = PROCESS_OTHER,
						      .identity.uid = UID_NONE };
	struct tracked_process **link = &ledger->processes;

	while (*link && ledger->retired_count > keep) {
		struct tracked_process *tracked = *link;

		if (tracked->stage != TRACKED_RETIRED) {
			link = &tracked->next;
			continue;
		}
		for (enum checkpoint since = CHECKPOINT_TAKEN; since < CHECKPOINTS; since++) {
			struct report report = { &ledger->settled[since], since, .final = true };

			report_process(ledger, &report, tracked, &other);
		}
		*link = tracked->next;
		if (!*link)
			ledger->processes_end = link;
		tracked_free(tracked);
		ledger->retired_count--;
	}
}

void processes_free(struct ledger *ledger)
{
	while (ledger->processes) {
		struct tracked_process *tracked = ledger->processes;

		ledger->processes = tracked->next;
		tracked_free(tracked);
	}
}
