// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/hitches.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "ledger/flight.h"
#include "serve/ration.h"
#include "serve/summary.h"
#include "util/clock.h"

#define RECORD_MAX_BYTES (4 << 20)
#define KEPT_INTERVALS 8
#define FILE_STEP_NS NS_PER_S

struct hitches {
	const struct serve_options *options;
	int wake_fd;
	struct archive archive;
	struct ration ration;
	struct recorder recorder;
	struct span_follower follower;
	struct timeline_writer writer; /* to memory, so that a slow disk stalls nothing meanwhile */
	char *timeline;
	size_t length;

	struct snapshot intervals[KEPT_INTERVALS]; /* oldest first */
	size_t interval_count;
	u64 step_ns, stepped_spans;

	struct otlp_event latest;
	u64 written[TRIGGERS], skipped, failed;
	int error; /* of the last write */
};

static bool admit(void *context, const struct incident *incident)
{
	struct hitches *hitches = context;
	FILE *memory;

	eventfd_write(hitches->wake_fd, 1);
	if (!ration_allows(&hitches->ration, incident))
		return false;
	memory = open_memstream(&hitches->timeline, &hitches->length);
	if (!memory)
		return false;
	timeline_writer_open(&hitches->writer, memory, ".pftrace");
	if (!hitches->options->watch.from)
		span_follower_mind_sleep(&hitches->follower);
	return true;
}

static u64 end_of(const struct snapshot *interval)
{
	return interval->offset_ns + interval->duration_ns;
}

static void drop_interval(struct hitches *hitches, size_t at)
{
	snapshot_clear(&hitches->intervals[at]);
	memmove(&hitches->intervals[at], &hitches->intervals[at + 1],
		(--hitches->interval_count - at) * sizeof(struct snapshot));
}

void hitches_add_interval(struct hitches *hitches, struct snapshot *interval)
{
	const struct recorder *recorder = &hitches->recorder;
	struct snapshot *kept = hitches->intervals;
	u64 needed_ns = later_of(end_of(interval), recorder->around_ns) - recorder->around_ns;

	if (recorder->open)
		needed_ns = recorder->wanted.from_ns;
	while (hitches->interval_count && end_of(kept) <= needed_ns)
		drop_interval(hitches, 0);
	if (hitches->interval_count == KEPT_INTERVALS) {
		size_t at = 0;

		/* The shortest pair becomes one, so that none grows for ever. */
		for (size_t i = 1; i + 1 < KEPT_INTERVALS; i++)
			if (kept[i].duration_ns + kept[i + 1].duration_ns <
			    kept[at].duration_ns + kept[at + 1].duration_ns)
				at = i;
		snapshot_merge(&kept[at], &kept[at + 1]);
		drop_interval(hitches, at + 1);
	}
	kept[hitches->interval_count++] = *interval;
	*interval = (struct snapshot){ 0 };
}

static int make_dump(const struct hitches *hitches, struct snapshot *dump)
{
	int error = 0;

	for (size_t i = 0; i < hitches->interval_count && !error; i++)
		error = snapshot_merge(dump, &hitches->intervals[i]);
	error = error ?: snapshot_spread_names(dump);
	snapshot_sort(dump);
	return error ?: snapshot_add_labels(dump, hitches->options->labels);
}

/* A trace that does not know its wall-clock time gets that of its reading. */
static u64 unix_ns_of(const struct hitches *hitches, u64 at_ns)
{
	const struct snapshot *last = &hitches->intervals[hitches->interval_count - 1];

	if (!hitches->interval_count || !last->start_unix_ns)
		return clock_unix_ns();
	return last->start_unix_ns + at_ns - last->offset_ns;
}

static int store(struct hitches *hitches, json_t *summary, struct snapshot *dump)
{
	int error = snapshot_set_context(dump, "hitch", json_deep_copy(summary));

	timeline_finish(&hitches->writer, NULL, dump);
	if (error || fflush(hitches->writer.file) || ferror(hitches->writer.file))
		return -ENOMEM;
	return archive_add(&hitches->archive, summary, hitches->timeline, hitches->length);
}

static void drop_timeline(struct hitches *hitches)
{
	if (hitches->writer.file)
		fclose(hitches->writer.file);
	timeline_writer_close(&hitches->writer);
	free(hitches->timeline);
	hitches->writer = (struct timeline_writer){ 0 };
	hitches->timeline = NULL;
}

static void report(struct hitches *hitches, int error)
{
	if (!error)
		log_note("hitch %llu: %s", hitches->archive.next_id - 1, hitches->latest.text);
	else if (error != hitches->error)
		log_note("cannot keep a hitch in %s: %s; %s", hitches->options->hitches.path,
			 strerror(-error),
			 error == -EFBIG ? "raise --hitches-size" : "the metrics go on");
	hitches->error = error;
}

const struct otlp_event *hitches_finish(struct hitches *hitches, u64 now_ns)
{
	struct recorder *recorder = &hitches->recorder;
	struct otlp_event *event = &hitches->latest;
	struct snapshot dump = { 0 };
	int error;

	recorder_close(recorder, now_ns);
	if (!recorder->admitted) {
		hitches->skipped++;
		return NULL;
	}
	ration_use(&hitches->ration, &recorder->worst);
	error = make_dump(hitches, &dump);
	json_decref(event->fields);
	event->unix_ns = unix_ns_of(hitches, recorder->worst.to_ns);
	event->fields = summary_make(&recorder->worst, event->unix_ns, &dump);
	event->text = json_string_value(json_object_get(event->fields, "summary")) ?: "";
	json_object_set_new(event->fields, "id",
			    json_integer((json_int_t)hitches->archive.next_id));
	json_object_set_new(event->fields, "incidents", json_integer(recorder->incidents));
	if (recorder->lacks_spans)
		json_object_set_new(event->fields, "cut_short", json_true());
	error = error ?: store(hitches, event->fields, &dump);
	if (error)
		json_object_del(event->fields, "id");
	++*(error ? &hitches->failed : &hitches->written[recorder->worst.trigger]);
	report(hitches, error);
	snapshot_clear(&dump);
	drop_timeline(hitches);
	return event;
}

int hitches_fd(const struct hitches *hitches)
{
	return hitches->wake_fd;
}

u64 hitches_due_ns(const struct hitches *hitches)
{
	eventfd_read(hitches->wake_fd, &(eventfd_t){ 0 });
	return recorder_due_ns(&hitches->recorder);
}

/* Steps grow across a gap, which may be years long. */
u64 hitches_next_stop_ns(struct hitches *hitches, u64 now_ns)
{
	u64 spans = flight_written(hitches->recorder.ledger), due_ns = hitches_due_ns(hitches);

	hitches->step_ns = spans == hitches->stepped_spans ?
				   hitches->step_ns + hitches->step_ns / 8 :
				   FILE_STEP_NS;
	hitches->stepped_spans = spans;
	return due_ns < now_ns + hitches->step_ns ? due_ns : now_ns + hitches->step_ns;
}

void hitches_signal(struct hitches *hitches, u64 now_ns)
{
	recorder_signal(&hitches->recorder, now_ns);
}

bool hitches_are_armed(const struct hitches *hitches)
{
	return hitches->recorder.ledger;
}

const struct archive *hitches_archive(const struct hitches *hitches)
{
	return &hitches->archive;
}

void hitches_encode(const struct hitches *hitches, struct encoder *encoder)
{
	encoder_family(encoder, "hitches_total", KIND_COUNTER, "Records that were written.");
	for (enum trigger trigger = 0; trigger < TRIGGERS; trigger++)
		encoder_value(encoder,
			      &(struct labels){ 1, { { "trigger", trigger_names[trigger] } } },
			      (double)hitches->written[trigger]);
	encoder_family(encoder, "hitches_skipped_total", KIND_COUNTER,
		       "Records that the rate limit left out, or that could not be written.");
	encoder_value(encoder, &(struct labels){ 1, { { "reason", "rate-limit" } } },
		      (double)hitches->skipped);
	encoder_value(encoder, &(struct labels){ 1, { { "reason", "write-failed" } } },
		      (double)hitches->failed);
	encoder_family(encoder, "hitches_bytes", KIND_GAUGE, "What the records take on disk.");
	encoder_value(encoder, NULL, (double)hitches->archive.used_bytes);
}

int hitches_open(const struct serve_options *options, struct observer_options *watch,
		 struct hitches **opened)
{
	const struct hitch_options *own = &options->hitches;
	struct hitches *hitches = *opened = malloc(sizeof(*hitches));

	if (!hitches)
		return -ENOMEM;
	*hitches = (struct hitches){
		options,
		eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.archive.folder = -1,
		.ration = { own->per_hour,
			    .given = calloc(own->per_hour, sizeof(struct rationed)) },
		.follower = { &hitches->writer },
		.step_ns = FILE_STEP_NS,
		.latest.name = "gpu-top.hitch",
	};
	recorder_init(&hitches->recorder, &own->recorder, &hitches->follower);
	hitches->recorder.admit = admit;
	hitches->recorder.context = hitches;
	hitches->recorder.most_bytes =
		own->cap_bytes / 4 < RECORD_MAX_BYTES ? own->cap_bytes / 4 : RECORD_MAX_BYTES;
	watch->on_flight = recorder_look;
	watch->span_context = &hitches->recorder;
	return hitches->ration.given && hitches->wake_fd >= 0 ?
		       archive_open(&hitches->archive, own->path, own->cap_bytes) :
		       -ENOMEM;
}

void hitches_close(struct hitches *hitches)
{
	if (!hitches)
		return;
	while (hitches->interval_count)
		drop_interval(hitches, 0);
	drop_timeline(hitches);
	json_decref(hitches->latest.fields);
	free(hitches->ration.given);
	if (hitches->wake_fd >= 0)
		close(hitches->wake_fd);
	archive_close(&hitches->archive);
	free(hitches);
}
