// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Joins a late frame with what the GPU did meanwhile. docs/frames.md lists the fields. */
#include "frames/late.h"

#include <string.h>

#include "frames/verdict.h"
#include "util/text.h"

/* gpu_work_period comes at least every half second. */
#define REPORT_DELAY_NS (600 * NS_PER_MS)
#define TOP_LISTED 3

static void set_seconds(json_t *object, const char *key, u64 ns)
{
	json_object_set_new(object, key, json_real((double)ns / NS_PER_S));
}

static void set_share(json_t *object, u64 busy_ns, struct stretch stretch)
{
	u64 whole_ns = stretch.to_ns - stretch.from_ns;
	u64 thousandths = busy_ns < whole_ns ? (1000 * busy_ns + whole_ns / 2) / whole_ns : 1000;

	json_object_set_new(object, "busy_share", json_real((double)thousandths / 1000));
}

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		json_object_set_new(object, key, json_string(text));
}

/* Copies two of a key's labels. */
static void set_labels(json_t *object, struct ledger *ledger, u64 key, const char *first,
		       const char *second)
{
	struct labels labels = { 0 };
	struct label_text text;

	ledger_labels(ledger, key, &labels, &text);
	set_text(object, first, labels_get(&labels, first));
	set_text(object, second, labels_get(&labels, second));
}

static void set_process(json_t *object, struct ledger *ledger, u32 process)
{
	set_labels(object, ledger, series_key(METRIC_PROCESS_BUSY, GPU_DEFAULT, process, 0), "pid",
		   "comm");
}

/* Takes the reference, and drops what is empty. */
static void set_filled(json_t *object, const char *key, json_t *value)
{
	if (json_object_size(value) || json_array_size(value))
		json_object_set(object, key, value);
	json_decref(value);
}

static void set_stage(json_t *stages, const char *name, u64 start_ns, u64 end_ns)
{
	if (start_ns && end_ns >= start_ns)
		set_seconds(stages, name, end_ns - start_ns);
}

static void set_commit(json_t *record, const struct late_frame *late)
{
	const struct frame *frame = &late->frame;
	json_t *stages;

	if (frame->flags & FRAME_INFERRED)
		return;
	if (frame->framebuffer)
		json_object_set_new(record, "framebuffer", json_integer(frame->framebuffer));
	stages = json_object();
	set_stage(stages, "before-commit", late->previous_ns, frame->request_ns);
	set_stage(stages, "wait-fence", frame->request_ns, frame->fence_ns);
	set_stage(stages, "wait-apply", frame->fence_ns, frame->applied_ns ?: late->screen_ns);
	set_stage(stages, "wait-flip", frame->applied_ns, late->screen_ns);
	set_filled(record, "stages", stages);
}

/* Spans that overlap are one happening, as when several domains power up together. */
static void set_happenings(json_t *gpu, const struct activity *activity, struct stretch stretch,
			   enum metric_id metric, const char *count_key, const char *time_key)
{
	u64 covered_ns = activity_covered_ns(
		activity, (struct span_choice){ METRIC_BIT(metric), ALL_PLACES }, stretch);
	u64 until_ns = 0;
	int count = 0;

	for (size_t i = 0; i < activity->count; i++) {
		const struct span *span = &activity->spans[i];

		if (KEY_METRIC(span->key) == metric) {
			count += span->start_ns > until_ns;
			until_ns = later_of(until_ns, span->end_ns);
		}
	}
	if (count)
		json_object_set_new(gpu, count_key, json_integer(count));
	if (covered_ns)
		set_seconds(gpu, time_key, covered_ns);
}

/* Whether no run in a stretch means that the GPU was idle. */
static bool runs_are_timed(struct model *m)
{
	for (u32 engine = 1; engine < MAX_ENGINES; engine++)
		if (engine_at(m, engine)->timed)
			return true;
	return false;
}

static json_t *describe_gpu(struct driver_run *run, const struct activity *activity,
			    struct stretch stretch)
{
	static const char *const bases[] = { "running", "in-flight", "resident" };
	struct span_choice busy = { METRIC_BIT(METRIC_JOB_RUN) | METRIC_BIT(METRIC_ENGINE_BUSY),
				    ALL_PLACES };
	u64 busy_ns = activity_covered_ns(activity, busy, stretch);
	json_t *gpu = json_object(), *processes = json_array();
	struct share top[TOP_LISTED];
	size_t count = activity_rank(activity, ALL_PLACES, stretch, top, TOP_LISTED);

	if (!activity->complete)
		json_object_set_new(gpu, "incomplete", json_true());
	else if (busy_ns || (activity->basis == BASIS_NONE && runs_are_timed(run->model)))
		set_share(gpu, busy_ns, stretch);
	for (size_t i = 0; i < count; i++) {
		json_t *process = json_object();

		set_process(process, run->ledger, top[i].who);
		set_seconds(process, "seconds", top[i].ns);
		json_array_append_new(processes, process);
	}
	if (count)
		set_text(gpu, "basis", bases[activity->basis]);
	set_filled(gpu, "processes", processes);
	set_happenings(gpu, activity, stretch, METRIC_POWER_UPS, "power_ups", "power_up_seconds");
	set_happenings(gpu, activity, stretch, METRIC_PAGE_FAULTS, "page_faults",
		       "page_fault_seconds");
	return gpu;
}

/* A report's busy time, as if it were spread evenly over its period. */
static u64 reported_busy_ns(const struct span *report, struct stretch stretch)
{
	u64 overlap_ns = span_overlap_ns(report, stretch);

	if (KEY_METRIC(report->key) != METRIC_UID_BUSY || !overlap_ns)
		return 0;
	return (u64)((double)report->value * (double)overlap_ns /
		     (double)(report->end_ns - report->start_ns));
}

static void add_reports(json_t *gpu, struct activity *activity, struct stretch stretch)
{
	struct stretch reported = stretch;
	struct share top[TOP_LISTED];
	json_t *uids = json_array();
	size_t count = 0;
	u64 busy_ns = 0;

	for (size_t i = 0; i < activity->count; i++) {
		struct share share = { KEY_DETAIL(activity->spans[i].key) };

		if (!reported_busy_ns(&activity->spans[i], stretch))
			continue;
		for (struct span *span = &activity->spans[i];
		     span < activity->spans + activity->count; span++) {
			if (KEY_DETAIL(span->key) != share.who || !reported_busy_ns(span, stretch))
				continue;
			share.ns += reported_busy_ns(span, stretch);
			span->value = 0; /* counted */
			if (span->start_ns < reported.from_ns)
				reported.from_ns = span->start_ns;
			reported.to_ns = later_of(reported.to_ns, span->end_ns);
		}
		busy_ns += share.ns;
		count = shares_insert(top, count, TOP_LISTED, share);
	}
	for (size_t i = 0; i < count; i++) {
		json_t *uid = json_pack("{so}", "uid", json_sprintf("%u", top[i].who));

		set_share(uid, top[i].ns, stretch);
		json_array_append_new(uids, uid);
	}
	if (count) {
		set_share(gpu, busy_ns, stretch);
		set_seconds(gpu, "busy_over_seconds", reported.to_ns - reported.from_ns);
	}
	set_filled(gpu, "uids", uids);
}

static void publish(struct driver_run *run, json_t *record)
{
	if (!json_object_size(json_object_get(record, "gpu")))
		json_object_del(record, "gpu");
	snapshot_add_late_frame(ledger_notes(run->ledger), record);
}

static void settle_oldest(struct driver_run *run)
{
	struct late_frames *frames = run->private;
	struct waiting_frame oldest = frames->waiting[0];
	struct activity activity;

	memmove(frames->waiting, frames->waiting + 1, --frames->waiting_count * sizeof(oldest));
	activity_gather(&activity, run->ledger, oldest.stretch);
	add_reports(json_object_get(oldest.frame, "gpu"), &activity, oldest.stretch);
	activity_free(&activity);
	publish(run, oldest.frame);
}

void late_frames_settle(struct driver_run *run, u64 now_ns)
{
	struct late_frames *frames = run->private;
	struct drm_state *drm = run->state;

	while (frames->waiting_count &&
	       (run->stopped || frames->waiting[0].stretch.to_ns + REPORT_DELAY_NS <= now_ns))
		settle_oldest(run);
	drm->recheck_ns =
		frames->waiting_count ? frames->waiting[0].stretch.to_ns + REPORT_DELAY_NS : 0;
}

void late_frames_close(struct driver_run *run)
{
	struct late_frames *frames = run->private;

	while (frames && frames->waiting_count)
		json_decref(frames->waiting[--frames->waiting_count].frame);
}

/* The first MAX_BLOCKERS names become labels, and any later one is "other". */
static const char *blocker_label(struct late_frames *frames, const char *name)
{
	for (size_t i = 0; name && i < MAX_BLOCKERS; i++) {
		if (!frames->blockers[i][0])
			text_copy(frames->blockers[i], sizeof(frames->blockers[i]), name);
		if (!strcmp(frames->blockers[i], name))
			return frames->blockers[i];
	}
	return name ? "other" : NULL;
}

static const char *get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static void set_verdict(json_t *record, struct ledger *ledger, const struct verdict *verdict)
{
	set_text(record, "cause", verdict->cause);
	set_text(record, "reason", verdict->reason);
	if (verdict->blocker) {
		json_t *process = json_object();

		set_process(process, ledger, verdict->blocker);
		set_text(record, "blocker", get_text(process, "comm") ?: "unknown");
		json_decref(process);
	}
	if (verdict->held_ns)
		set_seconds(record, "held_seconds", verdict->held_ns);
	if (verdict->estimate)
		json_object_set_new(record, "estimate", json_true());
}

static void count_frame(struct driver_run *run, const struct late_frame *late,
			const struct verdict *verdict, const json_t *record)
{
	u32 metric = METRIC_LATE_FRAMES | (verdict->estimate ? METRIC_ESTIMATE : 0);
	struct labels labels = { 0 };
	struct series *series;

	labels_set(&labels, "card", get_text(record, "card"));
	labels_set(&labels, "crtc", get_text(record, "crtc"));
	labels_set(&labels, "cause", verdict->cause);
	labels_set(&labels, "reason", verdict->reason);
	labels_set(&labels, "blocker", blocker_label(run->private, get_text(record, "blocker")));
	series = snapshot_series(ledger_notes(run->ledger), METRIC_LATE_FRAMES, &labels);
	if (series) {
		series->value++;
		series->estimate |= verdict->estimate;
	}
	if (side_store(run->model)->span_outputs & SPANS_TO_STREAM) {
		u32 names =
			TWO_NAMES(driver_name(run->model, verdict->cause),
				  verdict->reason ? driver_name(run->model, verdict->reason) : 0);

		span_stream(run->model, series_key(metric, late->display, PROCESS_NONE, names),
			    late->previous_ns, late->screen_ns, 0);
	}
}

static json_t *describe(struct driver_run *run, const struct late_frame *late)
{
	struct stretch stretch = { late->previous_ns, late->screen_ns };
	u64 start_ns = ledger_start_ns(run->ledger), due_ns = late->previous_ns + late->cadence_ns;
	u64 hertz = ledger_frequency_at(run->ledger, due_ns);
	u32 committer =
		late->frame.owner ? owner_process(run->model, late->frame.owner) : PROCESS_NONE;
	json_t *record = json_object();
	struct activity activity;
	struct verdict verdict;

	activity_gather(&activity, run->ledger, stretch);
	verdict = verdict_reach(late, committer, &activity);
	set_seconds(record, "at_seconds", later_of(late->screen_ns, start_ns) - start_ns);
	set_seconds(record, "late_seconds", late->screen_ns - due_ns);
	set_seconds(record, "interval_seconds", late->screen_ns - late->previous_ns);
	set_seconds(record, "cadence_seconds", late->cadence_ns);
	if (late->period_ns)
		set_seconds(record, "refresh_period_seconds", late->period_ns);
	set_labels(record, run->ledger, series_key(METRIC_FLIPS, late->display, PROCESS_NONE, 0),
		   "card", "crtc");
	set_verdict(record, run->ledger, &verdict);
	if (committer)
		set_process(record, run->ledger, committer);
	set_commit(record, late);
	if (hertz)
		json_object_set_new(record, "frequency_hertz", json_integer((json_int_t)hertz));
	json_object_set_new(record, "gpu", describe_gpu(run, &activity, stretch));
	count_frame(run, late, &verdict, record);
	activity_free(&activity);
	return record;
}

void late_frames_on_record(struct driver_run *run, const void *record, size_t size)
{
	struct late_frames *frames = run->private;
	struct late_frame late;
	json_t *described;

	if (size < sizeof(late)) {
		late_frames_settle(run, side_now(run->model));
		return;
	}
	memcpy(&late, record, sizeof(late));
	described = describe(run, &late);
	if (!described)
		return;
	if (json_object_get(json_object_get(described, "gpu"), "busy_share")) {
		publish(run, described);
		return;
	}
	if (frames->waiting_count == MAX_WAITING_FRAMES)
		settle_oldest(run);
	frames->waiting[frames->waiting_count++] =
		(struct waiting_frame){ described, { late.previous_ns, late.screen_ns } };
	late_frames_settle(run, late.screen_ns);
}
