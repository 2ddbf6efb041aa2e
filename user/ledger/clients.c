// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Names the model's processes, and recycles the rows of those that are over. */
#include <stdlib.h>

#include "ledger/state.h"
#include "model/process.h"
#include "model/series.h"
#include "util/text.h"

/* How long an exited process keeps its rows, for jobs that the GPU still has queued. */
#define LINGER_NS (2 * NS_PER_S)
#define CROWDED_LINGER_NS (50 * NS_PER_MS)

/* Far longer than any program runs: each does so without sleeping or being preempted. */
#define GRACE_NS (20 * NS_PER_MS)

#define IDENTIFY_SOONEST_NS (500 * NS_PER_MS)
#define IDENTIFY_LATEST_NS (30 * NS_PER_S)

static void identify(struct ledger *ledger, struct client *client, u64 now_ns)
{
	const struct process *process = &ledger->store->processes[client->number];
	struct identity *identity = &client->identity;
	/* Once another task has its pid, what is said of that pid is not about it. */
	bool has_pid = process->live_pid == client->pid || !process->exited;
	bool alive = has_pid && task_names_identify(ledger->options.names, client->pid, identity);
	u64 age_ns = now_ns - client->first_seen_ns;

	if (process->comm[0] && (process->exited || !identity->comm[0]))
		text_to_utf8(identity->comm, sizeof(identity->comm), process->comm, COMM_SIZE);
	if (!client->exited && (!alive || process->exited)) {
		client->exited = true;
		client->stage_ns = now_ns;
	}
	/* A young process may still exec or rename itself; an old one hardly does. */
	age_ns = age_ns < IDENTIFY_LATEST_NS ? age_ns : IDENTIFY_LATEST_NS;
	client->identify_ns = now_ns + later_of(age_ns, IDENTIFY_SOONEST_NS);
}

struct client *client_of(struct ledger *ledger, u32 number, u64 now_ns)
{
	struct client *client = ledger->by_number[number];
	u64 key = ledger->store->processes[number].key;

	if (client)
		return client;
	/* A process is claimed a moment before its key is written: look again next time. */
	if (number >= PROCESS_FIRST && !key)
		return NULL;
	client = malloc(sizeof(*client));
	if (!client)
		return NULL;
	*client = (struct client){ .identity.uid = UID_NONE,
				   .number = number,
				   .pid = (u32)KEY_IDENTITY(key),
				   .first_seen_ns = now_ns };
	if (number >= PROCESS_FIRST) {
		for (const struct client *earlier = ledger->clients; earlier;
		     earlier = earlier->next)
			if (earlier->pid == client->pid)
				client->pid_generation = earlier->pid_generation + 1;
		identify(ledger, client, now_ns);
		ledger->live_count++;
	}
	*ledger->clients_end = client;
	ledger->clients_end = &client->next;
	ledger->by_number[number] = client;
	return client;
}

void clients_identify(struct ledger *ledger, u64 now_ns, bool all)
{
	for (struct client *client = ledger->clients; client; client = client->next) {
		if (client->number < PROCESS_FIRST || client->stage != CLIENT_LIVE)
			continue;
		if (all || now_ns >= client->identify_ns ||
		    (!client->exited && ledger->store->processes[client->number].exited))
			identify(ledger, client, now_ns);
	}
}

bool clients_crowded(const struct ledger *ledger)
{
	return ledger->live_count > MAX_PROCESSES / 8 || ledger->rows_used[0] > MAX_CELLS / 4 ||
	       ledger->rows_used[1] > MAX_HISTOGRAMS / 4;
}

static bool is_idle(const struct ledger *ledger, const struct client *client)
{
	const struct store *store = ledger->store;

	for (u32 number = 1; number < MAX_ENGINES; number++)
		if (store->engines[number].since_ns &&
		    store->engines[number].process == client->number)
			return false;
	for (const struct entry *entry = client->entries; entry; entry = entry->next)
		if (metrics[KEY_METRIC(entry->key)].storage == STORAGE_CLOCK &&
		    store->cells[entry->number].value & CLOCK_INSIDE)
			return false;
	return true;
}

static void unpublish(struct ledger *ledger, struct client *client, u64 now_ns)
{
	struct process *process = &ledger->store->processes[client->number];

	identify(ledger, client, now_ns);
	/* Its pid may be a new process's key by now. */
	if (side_find(ledger->model, process->key) == client->number)
		side_unpublish(ledger->model, process->key);
	process->live_pid = PID_NONE;
	process->owner += OWNER_GENERATION;
	client->stage = CLIENT_UNPUBLISHED;
	client->stage_ns = now_ns;
}

static void retire(struct ledger *ledger, struct client *client, u64 now_ns)
{
	struct tables *tables = ledger->model->tables;

	entries_read(ledger, client, now_ns);
	for (struct entry *entry = client->entries; entry; entry = entry->next) {
		bool histogram = entry->histograms;

		side_unpublish(ledger->model, entry->key);
		(histogram ? ledger->histogram_known : ledger->cell_known)[entry->number] = false;
		tables_release(tables, histogram ? TABLE_HISTOGRAMS : TABLE_CELLS, entry->number);
		ledger->rows_used[histogram]--;
		entry->number = 0;
	}
	tables_release(tables, TABLE_PROCESSES, client->number);
	ledger->by_number[client->number] = NULL;
	client->stage = CLIENT_RETIRED;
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

void clients_recycle(struct ledger *ledger, u64 now_ns)
{
	u64 linger_ns = clients_crowded(ledger) ? CROWDED_LINGER_NS : LINGER_NS;
	u64 grace_ns = ledger->model->tables->in_kernel ? GRACE_NS : 0;
	unsigned int retired_before = ledger->retired_count;

	for (struct client *client = ledger->clients; client; client = client->next) {
		if (!client->exited || client->stage == CLIENT_RETIRED || !is_idle(ledger, client))
			continue;
		if (client->stage == CLIENT_LIVE && now_ns >= client->stage_ns + linger_ns)
			unpublish(ledger, client, now_ns);
		if (client->stage == CLIENT_UNPUBLISHED && now_ns >= client->stage_ns + grace_ns)
			retire(ledger, client, now_ns);
	}
	if (ledger->retired_count > retired_before && ledger->store->refused != ledger->refused) {
		ledger->refused = ledger->store->refused;
		reopen_spilled_lanes(ledger);
	}
}

static void client_free(struct client *client)
{
	entries_free(client);
	free(client->identity.cgroup);
	free(client);
}

void clients_trim(struct ledger *ledger, unsigned int keep)
{
	static const struct client other = { .number = PROCESS_OTHER, .identity.uid = UID_NONE };
	struct client **link = &ledger->clients;

	while (*link && ledger->retired_count > keep) {
		struct client *client = *link;

		if (client->stage != CLIENT_RETIRED) {
			link = &client->next;
			continue;
		}
		for (enum mark since = MARK_TAKEN; since < MARKS; since++) {
			struct report report = { &ledger->settled[since], since, .final = true };

			report_client(ledger, &report, client, &other);
		}
		*link = client->next;
		if (!*link)
			ledger->clients_end = link;
		client_free(client);
		ledger->retired_count--;
	}
}

void clients_free(struct ledger *ledger)
{
	while (ledger->clients) {
		struct client *client = ledger->clients;

		ledger->clients = client->next;
		client_free(client);
	}
}
