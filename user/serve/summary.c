// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/summary.h"

#include <string.h>

#include "serve/archive.h"
#include "snapshots/decimal.h"
#include "util/text.h"
#include "views/text/frames.h"
#include "views/text/words.h"

static const struct series *greatest(const struct snapshot *snapshot, enum metric_id metric)
{
	const struct series *found = NULL;

	snapshot_for_metric(series, snapshot, metric)
		if (series->value > (found ? found->value : 0))
			found = series;
	return found;
}

static void describe_frame(json_t *summary, const struct incident *incident, struct words *words)
{
	const struct late_frame *record = &incident->record;
	const char *comm = *record->client.comm ? record->client.comm : record->process.comm;
	char line[512];

	text_set_json(summary, "comm", comm);
	text_set_json(summary, "cause", record->cause);
	text_set_json(summary, "reason", record->reason);
	text_set_json(summary, "blocker", record->blocker);
	text_set_json(summary, "state", record->state);
	if (record->estimate)
		json_object_set_new(summary, "estimate", json_true());
	if (incident->trigger == TRIGGER_PAUSE) {
		words_add(words, "", "%s paused for %s", *comm ? comm : "an app",
			  units_time(incident->size_ns).text);
		words_add(words, ", mostly ", "%s", record->state);
		return;
	}
	late_frame_describe(line, sizeof(line), record);
	/* An app's own record begins with its name. */
	if (record->kind != LATE_FLIP)
		words_add(words, "", "a frame of %s", line);
	else
		words_add(words, "", "a frame%s%s was %s", *comm ? " of " : "", comm, line);
}

static void describe_job(json_t *summary, const struct series *series, struct words *words)
{
	if (!series)
		return;
	text_set_json(summary, "comm", series_text(series, "comm"));
	text_set_json(summary, "gpu", series_text(series, "gpu"));
	text_set_json(summary, "engine", series_text(series, "engine"));
	words_add(words, ": ", "%s", words_series(series, true).text);
}

json_t *summary_make(const struct incident *incident, u64 unix_ns, const struct snapshot *around)
{
	const struct series *failed = greatest(around, METRIC_JOB_FAILURES);
	json_t *summary = json_pack("{ssss}", "format", ARCHIVE_FORMAT, "trigger",
				    trigger_names[incident->trigger]);
	struct words words = { "" };

	text_set_json(summary, "time", decimal_time(unix_ns, true).text);
	if (incident->size_ns)
		json_object_set_new(summary, "seconds",
				    json_real((double)incident->size_ns / NS_PER_S));
	switch (incident->trigger) {
	case TRIGGER_LATE_FRAME:
	case TRIGGER_PAUSE:
		describe_frame(summary, incident, &words);
		break;
	case TRIGGER_STUCK_JOB:
		words_add(&words, "", "a job had run for %s", units_time(incident->size_ns).text);
		text_set_json(summary, "comm", incident->record.process.comm);
		words_add(&words, ": ", "%s", incident->record.process.comm);
		break;
	case TRIGGER_FAILED_JOB:
		words_add(&words, "", "a job failed");
		describe_job(summary, failed, &words);
		break;
	case TRIGGER_RESET:
		words_add(&words, "", "the GPU was reset%s", failed ? ", and a job failed" : "");
		describe_job(summary, failed ?: greatest(around, METRIC_GPU_RESETS), &words);
		break;
	default:
		words_add(&words, "", "asked for by SIGUSR1");
	}
	text_set_json(summary, "summary", words.text);
	return summary;
}
