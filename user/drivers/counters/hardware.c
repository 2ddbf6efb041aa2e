// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The counters that kbase and Panfrost give on request: opens and closes a sampler for each GPU. */
#include <stdlib.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drivers/counters/sampler.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/text.h"

#define RETRY_NS (2 * NS_PER_S)

static const char *const driver_names[] = { "kbase", "panfrost" };
#define SOURCES ARRAY_SIZE(driver_names)

struct hardware_state {
	struct source_health health[SOURCES];
};

struct counted_gpu {
	char name[NAME_SIZE];
	size_t source;
	struct sampler *sampler; /* NULL while it is not read */
	bool by_process;	 /* as it was asked for */
	json_t *description;	 /* from its last opening */
	u64 read_until_ns;
	u64 retry_ns;
	u64 fingerprint; /* of the kernel, at the last try */
	struct source why;
};

struct hardware {
	struct counted_gpu gpus[MAX_GPUS];
	unsigned int count;
	u64 now_ns;
};

/* SOURCES for a GPU that gives no counters. */
static size_t source_of(const struct kernel_gpu *gpu)
{
	size_t source = 0;

	while (source < SOURCES && strcmp(gpu->driver, driver_names[source]) != 0)
		source++;
	return source;
}

/* Android may let a user open the device, and not list it in sysfs. */
static void find_devices(struct kernel *kernel)
{
	if (!kernel_find_gpu(kernel, "kbase") && files_exist("/dev/mali0"))
		kernel_add_gpu(kernel, "misc", "mali0", "kbase");
}

static bool present(const struct kernel *kernel)
{
	return kernel_find_gpu(kernel, "kbase") || kernel_find_gpu(kernel, "panfrost");
}

static json_t *describe(const struct reader *reader)
{
	return json_pack("{ss+ ss si si si si ss sb}", "model", "Mali-", reader->model, "interface",
			 reader->ops->name, "cores", __builtin_popcountll(reader->core_mask),
			 "slices", (int)reader->slices, "bytes_per_beat",
			 (int)reader_bytes_per_beat(reader), "tile_side", reader->family->tile_side,
			 "arithmetic", hardware_arithmetic_names[reader->family->arithmetic],
			 "holds_awake", reader->holds_awake);
}

static void open_gpu(struct driver_run *run, struct counted_gpu *counted,
		     const struct kernel_gpu *gpu, u64 now_ns)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));
	struct source why = { 0 };

	counted->fingerprint = run->kernel->fingerprint;
	if (!sampler || sampler_open(sampler, run, gpu, &why)) {
		if (strcmp(why.why, counted->why.why) != 0)
			log_note("no counters: %s%s%s", why.why, *why.remedy ? "; " : "",
				 why.remedy);
		counted->why = why;
		/* Asking a driver again could wake its GPU. */
		counted->retry_ns = strcmp(why.code, "no-device") ? FOREVER_NS : now_ns + RETRY_NS;
		free(sampler);
		return;
	}
	sampler->source = &run->sources[counted->source];
	counted->sampler = sampler;
	counted->by_process = run->counters == COUNTERS_BY_PROCESS;
	counted->why = (struct source){ 0 };
	json_decref(counted->description);
	counted->description = describe(&sampler->reader);
	if (sampler->reader.holds_awake)
		log_note(
			"reading its counters holds %s awake, so its power figures are not the usual",
			gpu->name);
}

static void close_gpu(struct driver_run *run, struct counted_gpu *counted)
{
	sampler_close(counted->sampler, run);
	free(counted->sampler);
	counted->sampler = NULL;
	counted->retry_ns = 0;
}

/* Returns the time that its new samples cover. */
static u64 poll_gpu(struct driver_run *run, struct counted_gpu *counted, u64 now_ns)
{
	struct hardware_state *state = run->state;
	struct sampler *sampler = counted->sampler;
	bool ends = run->stopping || !run->counters ||
		    counted->by_process != (run->counters == COUNTERS_BY_PROCESS);
	int error = sampler_poll(sampler, run, now_ns,
				 ends || (run->for_snapshot && run->counters != COUNTERS_LATER));
	u64 covered_ns = sampler->covered_ns;

	sampler->covered_ns = 0;
	counted->read_until_ns = now_ns;
	if (sampler->sample_count && sampler->sampled_ns >= now_ns)
		state->health[counted->source].last_ns = now_ns;
	if (ends || error)
		close_gpu(run, counted);
	if (error) {
		source_explain(&counted->why, "gone", "", "%s has stopped giving samples: %s",
			       counted->name, strerror(-error));
		log_note("no counters: %s", counted->why.why);
		counted->retry_ns = now_ns + RETRY_NS;
	}
	return covered_ns;
}

static struct counted_gpu *counted_for(struct hardware *hardware, const struct kernel_gpu *gpu)
{
	struct counted_gpu *counted = hardware->gpus;

	while (counted < hardware->gpus + hardware->count && strcmp(counted->name, gpu->name) != 0)
		counted++;
	if (counted == hardware->gpus + MAX_GPUS)
		return NULL;
	hardware->count += counted == hardware->gpus + hardware->count;
	text_copy(counted->name, sizeof(counted->name), gpu->name);
	counted->source = source_of(gpu);
	return counted;
}

static void open_gpus(struct driver_run *run, u64 now_ns)
{
	const struct kernel *kernel = run->kernel;

	for (const struct kernel_gpu *gpu = kernel->gpus; gpu < kernel->gpus + kernel->gpu_count;
	     gpu++) {
		struct counted_gpu *counted =
			source_of(gpu) < SOURCES ? counted_for(run->private, gpu) : NULL;

		if (counted && !counted->sampler &&
		    (now_ns >= counted->retry_ns || counted->fingerprint != kernel->fingerprint))
			open_gpu(run, counted, gpu, now_ns);
	}
}

static void hardware_poll(struct driver_run *run, u64 now_ns)
{
	struct hardware *hardware = run->private;
	u64 covered_ns[SOURCES] = { 0 };
	bool all_open = hardware->count;

	hardware->now_ns = now_ns;
	for (struct counted_gpu *at = hardware->gpus; at < hardware->gpus + hardware->count; at++) {
		if (at->sampler)
			covered_ns[at->source] =
				later_of(covered_ns[at->source], poll_gpu(run, at, now_ns));
		if (!run->counters)
			at->retry_ns = 0;
		all_open &= at->sampler && at->fingerprint == run->kernel->fingerprint;
	}
	if (run->counters && !run->stopping && !all_open)
		open_gpus(run, now_ns);
	run->poll_period_ns = 0;
	for (struct counted_gpu *at = hardware->gpus; at < hardware->gpus + hardware->count; at++) {
		u64 period_ns = at->sampler ? sampler_poll_period_ns(at->sampler) : 0;

		if (period_ns && (!run->poll_period_ns || period_ns < run->poll_period_ns))
			run->poll_period_ns = period_ns;
		if (!at->sampler)
			continue;
		at->fingerprint = run->kernel->fingerprint;
		at->sampler->source->state = SOURCE_SILENT;
		text_copy(at->sampler->source->feed, sizeof(at->sampler->source->feed), "ioctl");
	}
	for (size_t i = 0; i < SOURCES; i++)
		run->sources[i].observed_ns += covered_ns[i];
}

static void explain_gpu(const struct counted_gpu *counted, struct source *source)
{
	const struct sampler *sampler = counted->sampler;

	if (*counted->why.why)
		source_explain_more(source, counted->why.code, counted->why.remedy, "%s",
				    counted->why.why);
	else if (sampler && sampler->period_ns && sampler->reader.flushes_caches)
		source_explain_more(
			source, "flushes-caches", "--feed poll samples once an interval",
			"this driver may flush the caches at each sample, which adds to the bandwidth");
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct hardware *hardware = run->private;
	bool works = false;

	source_explain(source, "", "", "%s", "");
	if (!run->kernel || !hardware ||
	    (!source->observed_ns && !kernel_find_gpu(run->kernel, driver_names[number]))) {
		driver_withdraw(source, "no-driver", "no GPU here has this driver");
		return;
	}
	if (!run->counters) {
		driver_withdraw(source, "not-asked", "they are read only on request");
		text_copy(source->remedy, sizeof(source->remedy), "add --counters");
		return;
	}
	for (const struct counted_gpu *at = hardware->gpus; at < hardware->gpus + hardware->count;
	     at++) {
		if (at->source != number)
			continue;
		works |= !*at->why.why;
		explain_gpu(at, source);
	}
	if (!works)
		source->state = SOURCE_MISSING;
	else if (source->state == SOURCE_SILENT)
		source_explain_more(source, "silent", "", "no sample has come yet");
}

static void mark_power(struct snapshot *snapshot, const char *gpu)
{
	snapshot_for_each(series, snapshot)
		if (!strcmp(series->metric->topic, "power") &&
		    !strcmp(series_text(series, "gpu"), gpu))
			series->estimate = true;
}

/* A count that did not rise while nobody looked is unknown, and not 0. */
static bool was_measured(const struct series *series, const void *gpu)
{
	return series->value || !hardware_is_raw(series) ||
	       strcmp(series_label(series, "gpu"), gpu) != 0;
}

static void annotate(const struct driver_run *run, struct snapshot *snapshot)
{
	const struct hardware *hardware = run->private;
	json_t *gpus = json_object();

	for (const struct counted_gpu *at = hardware->gpus; at < hardware->gpus + hardware->count;
	     at++) {
		const struct source *source =
			snapshot_source(snapshot, run->sources[at->source].name);
		bool was_open =
			at->sampler || at->read_until_ns + snapshot->duration_ns > hardware->now_ns;

		if (!at->description || !source)
			continue;
		if (!was_open || !source->observed_ns)
			snapshot_retain(snapshot, was_measured, at->name);
		if (!was_open)
			continue;
		json_object_set_new(gpus, at->name, json_deep_copy(at->description));
		if (json_is_true(json_object_get(at->description, "holds_awake")))
			mark_power(snapshot, at->name);
	}
	if (json_object_size(gpus))
		snapshot_set_context(snapshot, HARDWARE_CONTEXT, json_incref(gpus));
	json_decref(gpus);
}

static void hardware_close(struct driver_run *run)
{
	struct hardware *hardware = run->private;

	for (struct counted_gpu *at = hardware->gpus; at < hardware->gpus + hardware->count; at++) {
		if (at->sampler)
			close_gpu(run, at);
		json_decref(at->description);
	}
}

static const struct source_def sources[SOURCES] = {
	{ "kbase.counters", .times_itself = true },
	{ "panfrost.counters", .times_itself = true },
};

const struct driver hardware_driver = {
	"hardware",
	LIST(sources),
	.state_size = sizeof(struct hardware_state),
	.private_size = sizeof(struct hardware),
	.find_devices = find_devices,
	.present = present,
	.poll = hardware_poll,
	.explain = explain,
	.annotate = annotate,
	.close = hardware_close,
};
