// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "findings/outcome.h"

#include <string.h>

const char *outcome_name(enum outcome_kind kind)
{
	static const char *const names[] = { "same", "worse", "better", "mixed", "unclear" };

	return names[kind];
}

const char *fate_name(enum fate fate)
{
	static const char *const names[] = { "new", "gone", "stays", "unseen" };

	return names[fate];
}

/* A label that only one has keeps nothing apart: the other run may not have known it. */
static bool agree_on(const struct finding *a, const struct finding *b, const char *key)
{
	const char *ours = finding_word(a, key), *theirs = finding_word(b, key);

	return !ours || !theirs || !strcmp(ours, theirs);
}

static bool is_same(const struct finding *a, const struct finding *b)
{
	static const char *const keys[] = { "blocker", "compositor", "state",  "gpu",	 "card",
					    "crtc",    "topic",	     "source", "anomaly" };
	bool by_app = finding_word(a, "app") && finding_word(b, "app");

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!agree_on(a, b, keys[i]))
			return false;
	return a->code == b->code && agree_on(a, b, by_app ? "app" : "comm");
}

static const struct finding *twin_in(const struct findings *list, const struct finding *finding)
{
	findings_for_each(other, list)
		if (other->severity != SEVERITY_INFO && is_same(finding, other))
			return other;
	return NULL;
}

static bool could_tell(const struct snapshot *run, enum metric_id metric)
{
	const struct source *source = snapshot_source_of(run, metric);

	if (snapshot_has(run, metric))
		return true;
	return source && source->state != SOURCE_MISSING &&
	       metrics[metric].place != PLACE_DISPLAY && metric != METRIC_APP_FRAMES;
}

/* Whether a run has the figures that a finding of the other one rests on. */
static bool could_find(const struct snapshot *run, const struct finding *finding)
{
	enum metric_id needs = finding_kinds[finding->code].needs;

	if (finding_value(finding, "frames_total") > 0 || finding_value(finding, "fps") > 0 ||
	    needs == METRIC_FLIPS) {
		if (!could_tell(run, METRIC_FLIPS) && !could_tell(run, METRIC_APP_FRAMES))
			return false;
	}
	return !needs || needs == METRIC_FLIPS || could_tell(run, needs) ||
	       (needs == METRIC_GPU_MEMORY && could_tell(run, METRIC_PROCESS_MEMORY));
}

static bool comes_before(const struct finding_change *a, const struct finding_change *b)
{
	if (a->fate != b->fate)
		return a->fate < b->fate;
	return a->verdict < b->verdict;
}

static void add_change(struct outcome *outcome, const struct snapshot runs[2], int side,
		       const struct finding *finding)
{
	const struct finding *twin = twin_in(&outcome->findings[!side], finding);
	struct finding_change change = { finding, twin, side, FATE_STAYS, VERDICT_SAME };
	size_t at = outcome->change_count;

	if (finding->severity == SEVERITY_INFO || (twin && !side))
		return;
	if (!twin && !could_find(&runs[!side], finding)) {
		change.fate = FATE_UNSEEN;
	} else if (!twin) {
		change.fate = side ? FATE_NEW : FATE_GONE;
		/* A late frame or two come and go by chance. */
		change.lacks_samples = finding->severity != SEVERITY_HIGH &&
				       finding_value(finding, "late_frames_total") > 0;
		/* What cannot be trusted is not thereby slower. */
		if (!change.lacks_samples && finding->code < FINDING_EVENTS_LOST)
			change.verdict = side ? VERDICT_WORSE : VERDICT_BETTER;
	}
	for (; at && comes_before(&change, &outcome->changes[at - 1]); at--)
		outcome->changes[at] = outcome->changes[at - 1];
	outcome->changes[at] = change;
	outcome->change_count++;
}

static unsigned int kind_of(enum verdict verdict)
{
	return verdict == VERDICT_WORSE	 ? OUTCOME_WORSE :
	       verdict == VERDICT_BETTER ? OUTCOME_BETTER :
					   0;
}

_Static_assert(OUTCOME_MIXED == (OUTCOME_WORSE | OUTCOME_BETTER), "kinds are added up as bits");

/* What the frame figures do not show, and so cannot outweigh. */
static bool is_felt_too(const struct finding *finding)
{
	return finding->code == FINDING_UNEVEN ||
	       (finding->code >= FINDING_MEMORY && finding->severity == SEVERITY_HIGH);
}

static void conclude(struct outcome *outcome, const struct comparison *comparison)
{
	unsigned int felt = 0, found = 0, series = 0;
	bool felt_is_unclear = false, series_are_unclear = true;

	for (size_t i = 0; i < comparison->felt_count; i++) {
		const struct felt *each = &comparison->felt[i];

		felt |= kind_of(each->verdict);
		felt_is_unclear |= verdict_lacks_samples(each->verdict, each->figure.doubt);
	}
	for (size_t i = 0; i < outcome->change_count; i++) {
		const struct finding_change *change = &outcome->changes[i];

		if (change->finding->severity < SEVERITY_LOW)
			found |= kind_of(change->verdict);
		if (felt && is_felt_too(change->finding))
			felt |= kind_of(change->verdict);
	}
	for (size_t i = 0; i < comparison->pair_count; i++) {
		const struct pair *pair = &comparison->pairs[i];

		series |= kind_of(pair->verdict);
		if (pair->series->metric->kind == KIND_HISTOGRAM && pair->verdict <= VERDICT_SAME)
			series_are_unclear &= verdict_lacks_samples(pair->verdict, pair->doubt);
	}
	if (felt || (comparison->felt_count && !found)) {
		outcome->basis = BY_FELT;
		outcome->kind = felt ?: felt_is_unclear ? OUTCOME_UNCLEAR : OUTCOME_SAME;
	} else {
		outcome->basis = found ? BY_FINDINGS : BY_SERIES;
		outcome->kind = found			   ?:
					series		   ?:
					series_are_unclear ? OUTCOME_UNCLEAR :
							     OUTCOME_SAME;
	}
}

int outcome_make(struct outcome *outcome, struct comparison *comparison, unsigned int keys)
{
	int error = 0;

	for (int side = 0; side < 2 && !error; side++)
		error = findings_make(&outcome->findings[side], &comparison->runs[side], NULL);
	for (int side = 1; side >= 0 && !error; side--)
		findings_for_each(finding, &outcome->findings[side])
			add_change(outcome, comparison->runs, side, finding);
	error = error ?: compare_runs(comparison, keys);
	if (!error)
		conclude(outcome, comparison);
	return error;
}

void outcome_clear(struct outcome *outcome)
{
	findings_clear(&outcome->findings[0]);
	findings_clear(&outcome->findings[1]);
	outcome->change_count = 0;
}
