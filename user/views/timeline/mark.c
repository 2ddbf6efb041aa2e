// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Decides where on a timeline each kind of span goes, and what it is called. */
#include "views/timeline/mark.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/spans.h"
#include "snapshots/derived.h"
#include "util/text.h"
#include "util/units.h"

#define SET(field, ...) set_text(field, sizeof(field), __VA_ARGS__)

PRINTF_LIKE(3) static void set_text(char *out, size_t size, const char *format, ...)
{
	char whole[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(whole, sizeof(whole), format, arguments);
	va_end(arguments);
	/* This cuts between characters. */
	text_to_utf8(out, size, whole, sizeof(whole));
}

static const char *label(const struct labels *labels, const char *key)
{
	const char *value = labels_get(labels, key);

	return value ? value : "";
}

/* The group, and the process as the name. */
static void begin_mark(const struct labels *labels, struct mark *mark)
{
	const char *card = label(labels, "card"), *pid = label(labels, "pid");
	const char *name = labels_get(labels, "comm") ?: labels_get(labels, "app");

	if (labels_get(labels, "crtc"))
		SET(mark->group, "Display %s%scrtc %s", card, *card ? " " : "",
		    label(labels, "crtc"));
	else
		SET(mark->group, "GPU %s", label(labels, "gpu"));
	SET(mark->pid, "%s", pid);
	if (name)
		SET(mark->name, "%s", name);
	else
		SET(mark->name, "%s%s", *pid >= '0' && *pid <= '9' ? "pid " : "", pid);
}

static void place(struct mark *mark, const char *category, const char *track, const char *ending)
{
	mark->category = category;
	SET(mark->track, "%s%s", track, ending);
}

static bool mark_job(const struct span *span, const struct labels *labels, struct mark *mark)
{
	const char *engine = label(labels, "engine");

	switch (KEY_METRIC(span->key)) {
	case METRIC_JOB_RUN:
		place(mark, "run", engine, "");
		mark->preempted = span->value & SPAN_PREEMPTED;
		mark->unfinished = span->value & SPAN_UNFINISHED;
		return true;
	case METRIC_ENGINE_BUSY:
		place(mark, "busy", engine, " busy");
		return true;
	case METRIC_JOB_WAIT:
		place(mark, "wait", engine, " waits");
		return true;
	case METRIC_JOB_LATENCY:
		place(mark, "latency", engine, " submitted to done");
		return true;
	case METRIC_GROUP_WAIT:
		place(mark, "wait", "firmware slot", " waits");
		return true;
	case METRIC_GROUP_RESIDENT:
		mark->category = "resident";
		SET(mark->track, "firmware slot %llu (held, not busy)", span->value);
		return true;
	case METRIC_UID_BUSY:
		place(mark, "work-period", "work of uid ", label(labels, "uid"));
		SET(mark->name, "%s busy", units_time(span->value).text);
		mark->value_name = "busy_ns";
		return true;
	default:
		return false;
	}
}

static bool mark_device(const struct span *span, const struct labels *labels, struct mark *mark)
{
	switch (KEY_METRIC(span->key)) {
	case METRIC_POWER_STATE:
		place(mark, "power", "power: ", label(labels, "domain"));
		SET(mark->name, "%s", label(labels, "state"));
		return true;
	case METRIC_POWER_UPS:
		place(mark, "power-up", "power-ups: ", label(labels, "domain"));
		SET(mark->name, "power-up");
		return true;
	case METRIC_FREQUENCY_TIME:
		place(mark, "clock", "clock", "");
		SET(mark->name, "%s", units_hertz(strtoull(label(labels, "hertz"), NULL, 10)).text);
		return true;
	case METRIC_PAGE_FAULTS:
		place(mark, "fault", "page faults: ", label(labels, "fault"));
		mark->value_name = "pages";
		return true;
	case METRIC_GPU_RESETS:
		place(mark, "reset", "resets", "");
		SET(mark->name, "hang and reset");
		return true;
	case METRIC_THROTTLED:
		place(mark, "throttled", "throttled", "");
		SET(mark->name, "clock capped");
		return true;
	case METRIC_HARDWARE_PER_SECOND:
		mark->shape = MARK_COUNTER;
		mark->value /= (double)unit_scale(UNIT_AMOUNT);
		SET(mark->track, "%s %s", metrics[METRIC_HARDWARE_PER_SECOND].name,
		    label(labels, "figure"));
		return true;
	case METRIC_TEMPERATURE:
	case METRIC_FREQUENCY:
	case METRIC_GPU_MEMORY:
	case METRIC_PROCESS_MEMORY:
	case METRIC_HARDWARE_COUNTER:
		mark->shape = MARK_COUNTER;
		mark->value /= (double)unit_scale(metrics[KEY_METRIC(span->key)].unit);
		SET(mark->track, "%s%s%s%s%s",
		    labels_get(labels, "counter") ? label(labels, "counter") :
						    metrics[KEY_METRIC(span->key)].name,
		    *mark->pid ? " " : "", mark->name, *mark->pid ? " " : "", mark->pid);
		return true;
	default:
		return false;
	}
}

static void mark_late_frame(const struct labels *labels, struct mark *mark)
{
	const char *cause = label(labels, "cause"), *reason = label(labels, "reason");

	place(mark, "late-frame", "late frames", "");
	SET(mark->name, "late frame%s%s%s%s", *cause ? ": " : "", cause, *reason ? ", " : "",
	    reason);
}

static bool mark_app(const struct span *span, const struct labels *labels, struct mark *mark)
{
	u32 metric = KEY_METRIC(span->key);

	if (strcmp(metrics[metric].topic, "apps") != 0)
		return false;
	SET(mark->group, "App %s %s", mark->name, mark->pid);
	if (metric == METRIC_APP_LATE_FRAMES) {
		mark_late_frame(labels, mark);
	} else if (metric == METRIC_APP_PAUSES) {
		place(mark, "late-frame", "pauses", "");
		SET(mark->name, "pause: %s", label(labels, "state"));
	} else if (metric == METRIC_APP_FRAMES) {
		place(mark, "app-frame", "frames", "");
		if (span->value)
			SET(mark->track, "frames of window %llu", span->value + 1);
		SET(mark->name, "frame");
	} else {
		bool gpu = metric == METRIC_APP_FRAME_GPU;

		place(mark, gpu ? "app-gpu" : "app-latency",
		      gpu ? "frames on the GPU" : "present to screen", "");
		SET(mark->name, "frame");
	}
	return true;
}

static bool mark_display(const struct span *span, const struct labels *labels, struct mark *mark)
{
	switch (KEY_METRIC(span->key)) {
	case METRIC_REFRESH_PERIOD:
		place(mark, "vblank", "vblanks", "");
		mark->value_name = "sequence";
		break;
	case METRIC_FLIPS:
		place(mark, "flip", "flips", "");
		break;
	case METRIC_LATE_FRAMES:
		mark_late_frame(labels, mark);
		return true;
	case METRIC_FLIP_STAGE:
		mark->category = "stage";
		if (span->value)
			SET(mark->track, "framebuffer %llu", span->value);
		else
			SET(mark->track, "commits with no framebuffer");
		SET(mark->name, "%s", label(labels, "stage"));
		return true;
	default:
		return false;
	}
	SET(mark->name, "%s", mark->category);
	return true;
}

bool mark_from_span(const struct span *span, const struct labels *labels, struct mark *mark)
{
	*mark = (struct mark){ .estimate = span->key & METRIC_ESTIMATE,
			       .start_ns = span->start_ns,
			       .end_ns = span->end_ns,
			       .value = (double)span->value };
	begin_mark(labels, mark);
	if (mark_job(span, labels, mark) || mark_app(span, labels, mark))
		return true;
	/* A stage that took no time is a slice all the same, so that every flip has all four. */
	if (span->start_ns == span->end_ns && KEY_METRIC(span->key) != METRIC_FLIP_STAGE)
		mark->shape = MARK_INSTANT;
	return mark_device(span, labels, mark) || mark_display(span, labels, mark);
}

bool mark_from_series(const struct series *series, const struct snapshot *part, u64 start_ns,
		      struct mark *mark)
{
	const struct metric *metric = series->metric;
	struct labels labels = series_labels(series);
	double value = series_in_units(series);
	bool rate = metric->kind == KIND_COUNTER;
	char details[128] = "";

	if (metric->kind == KIND_HISTOGRAM ||
	    (metric->place == PLACE_NOWHERE && !metric->per_process) || !part->duration_ns)
		return false;
	*mark = (struct mark){ MARK_COUNTER, .start_ns = start_ns, .end_ns = start_ns,
			       .value = rate ? derived_series_rate(part, series) : value };
	begin_mark(&labels, mark);
	if (metric->place == PLACE_NOWHERE)
		SET(mark->group, "App %s %s", mark->name, mark->pid);
	for (const struct label *item = labels.items; item < labels.items + labels.count; item++)
		if (!strcmp(item->key, "engine") || strstr(metric->detail, item->key))
			snprintf(details + strlen(details), sizeof(details) - strlen(details),
				 " %s", item->value);
	SET(mark->track, "%s%s%s%s%s%s%s", metric->name, rate ? "/s" : "", details,
	    *mark->name ? " " : "", mark->name, *mark->pid ? " " : "", mark->pid);
	return true;
}

bool mark_from_late_frame(const struct late_frame *frame, const struct snapshot *part, u64 start_ns,
			  struct mark *mark)
{
	u64 at_ns = frame->at_ns + start_ns - part->offset_ns;
	struct labels labels = { 0 };

	labels_set(&labels, "card", frame->card);
	labels_set(&labels, "crtc", *frame->crtc ? frame->crtc : NULL);
	labels_set(&labels, "cause", frame->cause);
	labels_set(&labels, "reason", frame->reason);
	/* A frame can be told in the interval after its own. */
	if (at_ns >= 1ULL << 63)
		return false;
	*mark = (struct mark){ MARK_INSTANT, frame->estimate, .start_ns = at_ns, .end_ns = at_ns };
	if (frame->kind != LATE_FLIP) {
		u32 metric = frame->kind == LATE_PAUSE ? METRIC_APP_PAUSES : METRIC_APP_LATE_FRAMES;

		labels_set(&labels, "pid", frame->process.pid);
		labels_set(&labels, "comm", *frame->process.comm ? frame->process.comm : NULL);
		labels_set(&labels, "state", frame->state);
		begin_mark(&labels, mark);
		return mark_app(&(struct span){ metric }, &labels, mark);
	}
	begin_mark(&labels, mark);
	mark_late_frame(&labels, mark);
	return true;
}
