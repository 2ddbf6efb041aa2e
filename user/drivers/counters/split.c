// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * A sample in which one process had a counter's slots is that process's, exactly. Any other is
 * shared out by time, weighted by each process's recent rate: a compositor makes many cheap tiles
 * and a game few dear ones, so time alone would short the compositor.
 */
#include "drivers/counters/split.h"

#include <stdlib.h>
#include <string.h>

#include "ledger/history.h"
#include "model/account.h"

enum {
	UNKNOWN,
	OTHER,
	FIRST_OWNER
};

/* A process is taken to have run this long at the sample's own rate, so that none starts at 0. */
#define PRIOR_NS 50000.0F
#define KEPT_AT_TURN_OVER 0.7F

const u8 split_counter_sets[HW_COUNTERS] = {
#define X(name, slots) SLOTS_##slots,
	HARDWARE_COUNTERS(X)
#undef X
};

struct split *split_create(struct model *m, u32 gpu, const struct family *family)
{
	struct split *split = calloc(1, sizeof(*split));

	if (!split)
		return NULL;
	split->model = m;
	split->gpu = gpu;
	split->owners[UNKNOWN].owner = OWNER_UNKNOWN;
	split->owners[OTHER].owner = PROCESS_OTHER;
	for (unsigned int counter = 0; counter < HW_COUNTERS; counter++) {
		u8 set = split_counter_sets[counter];

		if (family->cells[counter])
			split->sets[set][split->set_sizes[set]++] = counter;
	}
	side_store(m)->span_outputs |= SPANS_TO_HISTORY;
	return split;
}

/* An engine whose slot is not known may have made any count. */
static u8 sets_of(struct split *split, u32 engine)
{
	const struct store *store = side_store(split->model);
	const char *name = store->names[ENGINE_NAME(&store->engines[engine]) % MAX_NAMES].text;
	u8 *sets = &split->engine_sets[engine];

	if (*sets)
		return *sets;
	if (!strcmp(name, "fragment"))
		*sets = 1 << SLOTS_FRAGMENT;
	else if (!strcmp(name, "vertex-compute"))
		*sets = 1 << SLOTS_VERTEX | 1 << SLOTS_NOT_FRAGMENT;
	else if (!strcmp(name, "compute-only"))
		*sets = 1 << SLOTS_COMPUTE | 1 << SLOTS_NOT_FRAGMENT;
	else
		*sets = (1 << SLOT_SETS) - 1;
	return *sets |= 1 << SLOTS_ALL;
}

/* A newcomer takes the entry that has been idle longest. */
static u8 place_of(struct split *split, u32 process)
{
	u32 owner = process < PROCESS_FIRST ? process : process_at(split->model, process)->owner;
	u8 oldest = OTHER;

	for (u8 at = 0; at < SPLIT_OWNERS; at++) {
		const struct split_owner *entry = &split->owners[at];

		if (entry->owner == owner)
			return at;
		if (at >= FIRST_OWNER && !entry->has_run &&
		    (oldest == OTHER || entry->last_ns < split->owners[oldest].last_ns))
			oldest = at;
	}
	if (oldest != OTHER)
		split->owners[oldest] = (struct split_owner){ owner };
	return oldest;
}

static void collect_run(void *context, const struct span *span)
{
	struct split *split = context;
	u32 engine = KEY_PLACE(span->key) % MAX_ENGINES;
	u8 place;

	if (KEY_METRIC(span->key) != METRIC_JOB_RUN ||
	    gpu_meant(ENGINE_GPU(engine_at(split->model, engine))) != split->gpu)
		return;
	split->overflowed |= split->run_count == SPLIT_RUNS;
	if (split->overflowed)
		return;
	place = place_of(split, KEY_PROCESS(span->key));
	split->owners[place].has_run = true;
	split->owners[place].last_ns = span->end_ns;
	split->runs[split->run_count++] =
		(struct split_run){ span->start_ns, span->end_ns, place, sets_of(split, engine) };
}

/* Sets each owner's time in the sample, and for each set of slots a bit for each owner. */
static void time_owners(struct split *split, const struct sample *sample, u32 present[SLOT_SETS])
{
	for (const struct split_run *run = split->runs; run < split->runs + split->run_count;
	     run++) {
		u64 from_ns = later_of(run->start_ns, sample->start_ns);
		u64 to_ns = run->end_ns < sample->end_ns ? run->end_ns : sample->end_ns;
		struct split_owner *owner = &split->owners[run->owner];

		if (to_ns <= from_ns)
			continue;
		for (u32 sets = run->sets; sets; sets &= sets - 1) {
			int set = __builtin_ctz(sets);

			if (!(present[set] >> run->owner & 1))
				owner->sample_ns[set] = 0;
			present[set] |= 1U << run->owner;
			owner->sample_ns[set] += (u32)(to_ns - from_ns);
		}
	}
}

static void give_to_nobody(struct split *split, int set, const struct sample *sample)
{
	for (const u8 *at = split->sets[set], *end = at + split->set_sizes[set]; at < end; at++)
		split->owners[UNKNOWN].counts[*at] += sample->counts[*at];
}

static void give_whole(struct split *split, int set, const struct sample *sample,
		       struct split_owner *owner)
{
	for (const u8 *at = split->sets[set], *end = at + split->set_sizes[set]; at < end; at++) {
		owner->counts[*at] += sample->counts[*at];
		owner->recent[*at] += (float)(s64)sample->counts[*at];
		split->exact[*at] += sample->counts[*at];
	}
	owner->recent_ns[set] += (float)owner->sample_ns[set];
}

static void share_out(struct split *split, int set, const struct sample *sample, u32 present)
{
	struct split_owner *owners[SPLIT_OWNERS];
	float factors[SPLIT_OWNERS], weights[SPLIT_OWNERS], all_ns = 0;
	unsigned int count = 0;

	for (; present; present &= present - 1) {
		struct split_owner *owner = &split->owners[__builtin_ctz(present)];
		float ns = (float)owner->sample_ns[set];

		factors[count] = ns / (owner->recent_ns[set] + PRIOR_NS);
		owners[count++] = owner;
		owner->recent_ns[set] += ns;
		owner->estimated |= 1U << set;
		all_ns += ns;
	}
	for (const u8 *at = split->sets[set], *end = at + split->set_sizes[set]; at < end; at++) {
		s64 left = (s64)sample->counts[*at];
		float prior = (float)left * PRIOR_NS / all_ns, weight_left = 0;

		for (unsigned int i = 0; left && i < count; i++)
			weight_left += weights[i] = (owners[i]->recent[*at] + prior) * factors[i];
		/* The last takes what is left, so that the parts add up. */
		for (unsigned int i = 0; left && i < count; i++) {
			s64 part = i + 1 < count && weights[i] < weight_left ?
					   (s64)((float)left * weights[i] / weight_left + 0.5F) :
					   left;

			part = part < left ? part : left;
			owners[i]->counts[*at] += (u64)part;
			owners[i]->recent[*at] += (float)part;
			weight_left -= weights[i];
			left -= part;
		}
	}
}

static void split_sample(struct split *split, const struct sample *sample)
{
	bool is_short = sample->end_ns - sample->start_ns <= SPLIT_LONGEST_NS;
	u32 present[SLOT_SETS] = { 0 };

	time_owners(split, sample, present);
	for (int set = 0; set < SLOT_SETS; set++) {
		bool alone = !(present[set] & (present[set] - 1));

		if (present[set] <= 1U << UNKNOWN || !(alone || is_short))
			give_to_nobody(split, set, sample);
		else if (alone)
			give_whole(split, set, sample, &split->owners[__builtin_ctz(present[set])]);
		else
			share_out(split, set, sample, present[set]);
	}
}

void split_samples(struct split *split, struct ledger *ledger, const struct sample *samples,
		   size_t count)
{
	split->run_count = 0;
	split->overflowed = false;
	/* With some runs missing, a sample could look exact and be another's. */
	if (!ledger_runs(ledger, samples[0].start_ns, samples[count - 1].end_ns, collect_run,
			 split) ||
	    split->overflowed)
		split->run_count = 0;
	for (size_t i = 0; i < count; i++)
		split_sample(split, &samples[i]);
}

void split_turn_over(struct split *split)
{
	memset(split->exact, 0, sizeof(split->exact));
	for (struct split_owner *owner = split->owners; owner < split->owners + SPLIT_OWNERS;
	     owner++) {
		if (!owner->has_run && owner != &split->owners[UNKNOWN])
			continue;
		memset(owner->counts, 0, sizeof(owner->counts));
		owner->has_run = false;
		owner->estimated = 0;
		for (size_t i = 0; i < HW_COUNTERS; i++)
			owner->recent[i] *= KEPT_AT_TURN_OVER;
		for (size_t i = 0; i < SLOT_SETS; i++)
			owner->recent_ns[i] *= KEPT_AT_TURN_OVER;
	}
}
