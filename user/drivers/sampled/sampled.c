// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The counters that a GPU's maker samples into a Perfetto trace, under the maker's names. */
#include <math.h>
#include <string.h>

#include "drivers/common/common.h"
#include "ledger/ledger.h"
#include "model/account.h"
#include "util/map.h"
#include "util/text.h"

#define MAX_COUNTERS 1024
#define LOOKS_FORWARD 2
#define LARGEST_VALUE 1e13

enum {
	FIELD_AGE,
	FIELD_ID,
	NAMED_OFFSET,
	NAMED_TEXT,
	NAMED_UNIT,
	NAMED_PER_UNIT,
	NAMED_DIRECTION,
	SAMPLED_VALUE = FIELD_ID + 1,
	SAMPLED_GPU,
};

struct description {
	char name[4 * EVENT_STRING_SIZE];
	bool is_level; /* a rate, a share or a temperature, which must not be summed */
	bool looks_forward;
};

struct tally {
	u64 last_ns;
	double last;
	double sum;    /* that has not been reported; of a level, times nanoseconds */
	u64 weight_ns; /* likewise */
};

struct sampled_state {
	struct source_health health;
	struct map descriptions; /* by id, plus 1 */
	struct map tallies;	 /* by GPU and that */
};

/* Makers often leave the units out, and put them in the name. */
static bool is_level(const char *name, u64 unit, u64 per_unit)
{
	enum {
		HERTZ = 13,
		PETAHERTZ = 18,
		MILLIWATT = 28,
		JOULE = 31,
		PERCENT = 37
	};
	static const char *const signs[] = { "%",	" / ",	   "/sec",     " per ",
					     "avg",	"average", "utili",    " ratio",
					     "percent", " rate",   "frequency" };

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (strcasestr(name, signs[i]))
			return true;
	return per_unit || (unit >= HERTZ && unit <= PETAHERTZ) ||
	       (unit >= MILLIWATT && unit <= PERCENT && unit != JOULE);
}

static void on_named(struct model *m, void *context, const struct event *event)
{
	struct sampled_state *state = context;
	struct description *counter = map_put_within(
		&state->descriptions, (u64)(u32)event->value[FIELD_ID] + 1, MAX_COUNTERS);
	u64 offset = event->value[NAMED_OFFSET];

	if (!counter || offset > sizeof(counter->name) - EVENT_STRING_SIZE)
		return;
	text_copy(counter->name + offset, EVENT_STRING_SIZE, event->string[0]);
	counter->is_level =
		is_level(counter->name, event->value[NAMED_UNIT], event->value[NAMED_PER_UNIT]);
	counter->looks_forward = event->value[NAMED_DIRECTION] == LOOKS_FORWARD;
}

/* A sample covers the time since the one before, so the first of a level has no weight. */
static void on_sampled(struct model *m, void *context, const struct event *event)
{
	struct sampled_state *state = context;
	u64 id = (u64)(u32)event->value[FIELD_ID] + 1,
	    at_ns = excess_of(side_now(m), event->value[FIELD_AGE]);
	const struct description *counter = map_find(&state->descriptions, id);
	u64 key = event->value[SAMPLED_GPU] << 40 | id;
	struct tally *tally = counter ? map_put_within(&state->tallies, key, MAX_COUNTERS) : NULL;
	double value;

	memcpy(&value, &event->value[SAMPLED_VALUE], sizeof(value));
	if (!tally || !(value >= 0 && value < LARGEST_VALUE)) {
		note_anomaly(&state->health, tally ? ANOMALY_OUT_OF_RANGE : ANOMALY_UNPAIRED);
		return;
	}
	state->health.last_ns = side_now(m);
	if (!counter->is_level) {
		tally->sum += value;
		tally->weight_ns = 1;
	} else if (tally->last_ns && at_ns > tally->last_ns) {
		tally->sum += (counter->looks_forward ? tally->last : value) *
			      (double)(at_ns - tally->last_ns);
		tally->weight_ns += at_ns - tally->last_ns;
	}
	tally->last = value;
	tally->last_ns = at_ns;
}

/* The names are too long for the model's table, so the series are made here. */
static void report(struct driver_run *run, u64 key, struct tally *tally)
{
	const struct description *counter =
		map_find(&((struct sampled_state *)run->state)->descriptions, key % (1ULL << 40));
	char name[3 * sizeof(counter->name)], gpu[16];
	struct labels labels = { 0 };
	struct label_text text;
	struct series *series;

	ledger_labels(run->ledger, series_key(METRIC_GPU_BUSY, GPU_DEFAULT, PROCESS_NONE, 0),
		      &labels, &text);
	snprintf(gpu, sizeof(gpu), "gpu%llu", key >> 40);
	if (key >> 40)
		labels_set(&labels, "gpu", gpu);
	text_to_utf8(name, sizeof(name), counter->name, strlen(counter->name));
	labels_set(&labels, "counter", name);
	series = snapshot_series(ledger_notes(run->ledger),
				 counter->is_level ? METRIC_HARDWARE_MEAN : METRIC_HARDWARE_COUNTER,
				 &labels);
	if (series && counter->is_level)
		series_add_mean(series,
				tally->sum / (double)tally->weight_ns *
					(double)unit_scale(UNIT_MEAN),
				tally->weight_ns);
	else if (series)
		series->value += (u64)fmin(tally->sum, 0x1p62);
	tally->sum = counter->is_level ? 0 : tally->sum - floor(tally->sum);
	tally->weight_ns = 0;
}

static void poll_tallies(struct driver_run *run, u64 now_ns)
{
	const struct map *tallies = &((struct sampled_state *)run->state)->tallies;

	map_for_each(struct tally, tally, tallies)
		if (tally->weight_ns)
			report(run, map_key_of(tallies, tally), tally);
}

static void setup(struct driver_run *run)
{
	struct sampled_state *state = run->state;

	state->descriptions.value_size = sizeof(struct description);
	state->tallies.value_size = sizeof(struct tally);
}

static void close_state(struct driver_run *run)
{
	struct sampled_state *state = run->state;

	map_clear(&state->descriptions);
	map_clear(&state->tallies);
}

static const struct event_def events[] = {
	{ "perfetto", "gpu_counter_named", .handle = on_named, .wanted = driver_only_in_traces,
	  .fields = { { "age_ns" },
		      { "id" },
		      { "offset" },
		      { "text", NULL, FIELD_STRING },
		      { "unit" },
		      { "per_unit" },
		      { "direction" } } },
	{ "perfetto", "gpu_counter_sampled", .handle = on_sampled, .wanted = driver_only_in_traces,
	  .fields = { { "age_ns" }, { "id" }, { "value" }, { "gpu_id" } } },
};

static const struct source_def sources[] = { { "perfetto.counters" } };

const struct driver sampled_driver = {
	"Perfetto",
	LIST(sources),
	LIST(events),
	.state_size = sizeof(struct sampled_state),
	.present = driver_only_in_traces,
	.setup = setup,
	.poll = poll_tallies,
	.close = close_state,
};
