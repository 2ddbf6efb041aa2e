// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * Old scheduler events as text can lack two things. Early in boot every pointer prints alike, so an
 * end names no job. And without dma_fence_init nothing names a Panfrost job's slot.
 */
#include "drivers/sched/text.h"

#include <string.h>

#include "drivers/driver.h"

#define KEY_HIDDEN_FENCE (1ULL << 62)

bool sched_names_npu(const char *device)
{
	const char *node = strstr(device, "npu");

	return node && (node == device || strchr(".:", node[-1]));
}

static bool fence_is_hidden(const struct event *event)
{
	return event->tag == SCHED_OLD && !event_has(event, JOB_FENCE);
}

/* Until its end, a job is also known by its ring and id. */
static struct pending_key key_of(const struct event *event)
{
	if (!fence_is_hidden(event))
		return sched_key(event);
	return (struct pending_key){ KEY_HIDDEN_FENCE | string_hash(event->string[0]) >> 2,
				     event->value[JOB_CONTEXT] };
}

static struct unnamed_job take(struct unnamed_job *jobs, u32 *count, u32 place)
{
	struct unnamed_job job = jobs[place];

	memmove(jobs + place, jobs + place + 1, (--*count - place) * sizeof(*jobs));
	return job;
}

static void append(struct unnamed_job *jobs, u32 *count, struct unnamed_job job)
{
	if (*count == SCHED_UNNAMED_JOBS)
		take(jobs, count, 0);
	jobs[(*count)++] = job;
}

/*
 * Keeps the list of hidden jobs as long as the kernel says that the ring is. The kernel counts a
 * job out just before its event, so one surplus job proves nothing the first time.
 */
static void expect_hidden_end(struct sched_state *state, struct pending_key key,
			      struct ring_identity ring, u32 in_flight)
{
	struct sched_guesses *guesses = &state->guesses;
	u32 ahead = 0, oldest = 0;

	for (u32 i = guesses->hidden_count; i--;) {
		if (guesses->hidden[i].engine == ring.engine) {
			ahead++;
			oldest = i;
		}
	}
	guesses->guessed_ends |= ahead < guesses->hidden_count || ring.kind > RING_CONTESTED;
	if (ring.kind <= RING_CONTESTED && in_flight && in_flight <= RING_SLOTS) {
		guesses->surplus = ahead >= in_flight ? guesses->surplus + 1 : 0;
		if (guesses->surplus > 1)
			take(guesses->hidden, &guesses->hidden_count, oldest);
		if (!ahead)
			while (++ahead < in_flight)
				append(guesses->hidden, &guesses->hidden_count,
				       (struct unnamed_job){ .engine = ring.engine });
	}
	append(guesses->hidden, &guesses->hidden_count, (struct unnamed_job){ key, ring.engine });
}

/* A process has one entity for each slot, and each slot numbers its jobs by itself. */
static u32 slot_of_new_entity(const struct sched_guesses *guesses, u32 owner, u64 id)
{
	const u64 *last = guesses->last_ids;

	for (u32 i = 0; i < SCHED_ENTITIES && owner != OWNER_UNKNOWN; i++)
		if (guesses->entities[i].owner == owner)
			return !guesses->entities[i].slot;
	if (!last[0])
		return 0;
	if (!last[1])
		return distance(id, last[0] + 2) > 1;
	return distance(id, last[1] + 1) < distance(id, last[0] + 1);
}

static u32 guess_slot(struct sched_guesses *guesses, u64 address, u32 owner, u64 id)
{
	struct guessed_entity *entity = NULL;

	for (u32 i = 0; i < SCHED_ENTITIES && !entity; i++)
		if (guesses->entities[i].address == address)
			entity = &guesses->entities[i];
	if (!entity) {
		u32 slot = slot_of_new_entity(guesses, owner, id);

		entity = &guesses->entities[guesses->entity_count++ % SCHED_ENTITIES];
		*entity = (struct guessed_entity){ address, owner, slot };
	}
	entity->owner = owner;
	guesses->last_ids[entity->slot] = id;
	return entity->slot;
}

/* Which of the two is the fragment slot cannot be told, so they get neutral names. */
static void resolve_slotless(struct model *m, struct sched_state *state)
{
	struct sched_guesses *guesses = &state->guesses;

	for (u32 i = 0; i < guesses->slotless_count; i++) {
		const struct unnamed_job *unnamed = &guesses->slotless[i];
		struct sched_job *job = pending_find(m, unnamed->key.a, unnamed->key.b);

		if (job)
			sched_resolve(m, state, job, 0, state->neutral_names[unnamed->slot],
				      ENGINE_RING | ENGINE_ESTIMATE);
	}
	guesses->slotless_count = 0;
	guesses->guessing_slots = true;
}

void sched_text_queue(struct model *m, void *state, const struct event *event)
{
	sched_on_queue(m, state, key_of(event), event_pid(event));
}

/* A trace has only the device's name to go by. */
static struct ring_identity identify(struct model *m, struct sched_state *state,
				     const struct event *event)
{
	if (event->tag != SCHED_OLD && sched_names_npu(event->string[0]))
		return (struct ring_identity){ .kind = RING_IGNORED };
	return sched_event_ring(m, state, event);
}

void sched_text_run(struct model *m, void *context, const struct event *event)
{
	struct sched_state *state = context;
	struct sched_guesses *guesses = &state->guesses;
	struct ring_identity ring = identify(m, state, event);
	struct pending_key key = key_of(event);
	const struct sched_job *job;
	u32 slot;

	sched_on_run(m, state, key, ring, event->value[JOB_IN_FLIGHT], event->tid);
	if (fence_is_hidden(event))
		expect_hidden_end(state, key, ring, event->value[JOB_IN_FLIGHT]);
	if (ring.kind != RING_AMBIGUOUS || state->saw_timeline || event->tag != SCHED_OLD ||
	    !event->value[JOB_DEVICE] || !event->string[0][0])
		return;
	job = pending_find(m, key.a, key.b);
	if (!job)
		return;
	slot = guess_slot(guesses, event->value[JOB_DEVICE], job->owner, event->value[JOB_CONTEXT]);
	append(guesses->slotless, &guesses->slotless_count, (struct unnamed_job){ key, 0, slot });
	if (guesses->guessing_slots)
		resolve_slotless(m, state);
}

void sched_text_done(struct model *m, void *context, const struct event *event)
{
	struct sched_state *state = context;
	struct sched_guesses *guesses = &state->guesses;
	struct pending_key key = sched_key(event);

	if (fence_is_hidden(event) && guesses->hidden_count)
		key = take(guesses->hidden, &guesses->hidden_count, 0).key;
	/* Had the trace any timeline, this job's would have come by now. */
	if (guesses->slotless_count && !state->saw_timeline && pending_find(m, key.a, key.b))
		resolve_slotless(m, state);
	sched_on_done(m, state, key, event->tid, ENDING_PLAIN);
}
