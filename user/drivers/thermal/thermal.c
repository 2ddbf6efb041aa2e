// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The GPU's temperature, and the time with its clock capped, for any driver. */
#include <stdlib.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "drivers/thermal/sysfs.h"
#include "thermal/thermal.h"
#include "thermal/thermal.skel.h"
#include "util/files.h"
#include "util/text.h"

/* A sensor that is off or broken reads about -273 degrees, or its highest code. */
#define COLDEST (-100000)
#define HOTTEST 200000

struct thermal_private {
	struct thermal_files files;
	u64 fingerprint;
};

enum {
	ZONE_TYPE,
	ZONE_VALUE,
};

/* A series holds no negative value. */
static void tell_temperature(struct model *m, struct thermal_state *state, s32 thousandths)
{
	u64 key = series_key(METRIC_TEMPERATURE, GPU_DEFAULT, PROCESS_NONE, 0);
	u64 now_ns = side_now(m), value = thousandths > 0 ? (u64)thousandths : 0;

	gauge_set(m, key, value);
	span_stream(m, key, now_ns, now_ns, value);
	state->health.last_ns = later_of(state->health.last_ns, now_ns);
}

static void on_zone(struct model *m, void *context, const struct event *event)
{
	struct thermal_state *state = context;
	s32 value = (s32)event->value[ZONE_VALUE], hottest = COLDEST;
	u64 hash = string_hash(event->string[0]);
	size_t at = 0;

	/* A running kernel's zones are read from sysfs, which also has those that stay silent. */
	if (!state->coolers.recorded || !thermal_names_gpu(event->string[0]))
		return;
	while (at < THERMAL_ZONES && state->zone_hashes[at] && state->zone_hashes[at] != hash)
		at++;
	if (at == THERMAL_ZONES || value < COLDEST || value > HOTTEST) {
		note_anomaly(&state->health, ANOMALY_OUT_OF_RANGE);
		return;
	}
	state->zone_hashes[at] = hash;
	state->zone_values[at] = value;
	for (at = 0; at < THERMAL_ZONES && state->zone_hashes[at]; at++)
		if (state->zone_values[at] > hottest)
			hottest = state->zone_values[at];
	tell_temperature(m, state, hottest);
}

/* In a trace, a nameless devfreq device is taken for the GPU until one with a GPU's name comes. */
static void meet_cooler(struct thermal_state *state, const char *type)
{
	bool named = thermal_names_gpu(type);

	if (!named && (state->coolers.count || !thermal_names_devfreq(type)))
		return;
	if (named && !state->named_cooler) {
		state->coolers = (struct devices){ .recorded = true };
		state->capping[0] = false;
	}
	state->named_cooler |= named;
	devices_add(&state->coolers, type, GPU_DEFAULT);
	state->guessed[0] = !named;
}

static void on_cooler(struct model *m, void *context, const struct event *event)
{
	struct thermal_state *state = context;

	if (state->coolers.recorded)
		meet_cooler(state, event->string[0]);
	thermal_on_cooler(m, state, event);
}

/* A type may hold a comma, as devfreq-3d00000.qcom,kgsl-3d0 does. */
static bool parse_cooler(const char *text, size_t length, struct event *event)
{
	const char *type = memmem(text, length, "type=", 5);
	size_t size = 0;

	if (!type)
		return false;
	for (type += 5; type + size < text + length && type[size] != ' ';)
		size++;
	memcpy(event->string[0], type, size < EVENT_STRING_SIZE ? size : EVENT_STRING_SIZE - 1);
	return event_has(event, COOLER_STATE);
}

static bool has_value(const char *text, size_t length, struct event *event)
{
	return event_has(event, ZONE_VALUE);
}

static bool has_zone(const struct kernel *kernel)
{
	struct thermal_files files;

	thermal_find(kernel, &files);
	return files.zone_count;
}

static bool has_cooler(const struct kernel *kernel)
{
	struct thermal_files files;

	thermal_find(kernel, &files);
	return files.cooler_count;
}

static const struct event_def events[] = {
	[THERMAL_COOLER] = { "thermal", "cdev_update", .optional = true,
			     .fields = { { "type", "type=", FIELD_STRING },
					 { "target", " target=" } },
			     .handle = on_cooler, .parse_text = parse_cooler,
			     .wanted = has_cooler },
	[THERMAL_ZONE] = { "thermal", "thermal_temperature", .optional = true,
			   .fields = { { "thermal_zone", "thermal_zone=", FIELD_STRING },
				       { "temp", " temp=" } },
			   .handle = on_zone, .parse_text = has_value, .wanted = has_zone },
};

static bool present(const struct kernel *kernel)
{
	return kernel->gpu_count;
}

static void setup(struct driver_run *run)
{
	struct thermal_state *state = run->state;
	struct thermal_private *private = run->private;

	state->coolers.recorded = !run->kernel;
	if (!run->kernel)
		return;
	private->fingerprint = run->kernel->fingerprint;
	thermal_find(run->kernel, &private->files);
}

/* What was lost may have been a change. */
static void forget(struct driver_run *run, u64 now_ns)
{
	struct thermal_state *state = run->state;

	for (size_t i = 0; i < MAX_GPUS; i++) {
		state_forget(run->model, &state->throttled[i], now_ns);
		state->capping[i] = state->heard[i] = false;
	}
}

static bool read_number(const char *file, long *number)
{
	char text[32], *end;

	files_read(text, sizeof(text), "%s", file);
	*number = strtol(text, &end, 10);
	return end != text;
}

static void poll_zones(struct driver_run *run, const struct thermal_files *files)
{
	long hottest = COLDEST, value;

	for (unsigned int i = 0; i < files->zone_count; i++)
		if (read_number(files->zones[i], &value) && value > hottest && value <= HOTTEST)
			hottest = value;
	if (hottest > COLDEST)
		tell_temperature(run->model, run->state, (s32)hottest);
}

static void poll_cooler(struct driver_run *run, const struct cooler *cooler)
{
	struct thermal_state *state = run->state;
	u32 place = devices_add(&state->coolers, cooler->type,
				devices_gpu_number(run->model, &run->kernel->gpus[cooler->gpu]));
	long level;

	if (place == DEVICE_NONE)
		return;
	state->guessed[place] = cooler->guessed;
	if (!state->heard[place]) {
		if (!read_number(cooler->file, &level))
			return;
		state->capping[place] = level > 0;
	}
	thermal_settle(run->model, state, place);
}

static void thermal_poll(struct driver_run *run, u64 now_ns)
{
	const struct thermal_private *private = run->private;
	const struct thermal_state *state = run->state;
	struct source *source = &run->sources[0];

	if (!run->kernel)
		return;
	if (private->fingerprint != run->kernel->fingerprint)
		setup(run);
	/* Only a timeline keeps a temperature between snapshots. */
	if (run->for_snapshot || side_store(run->model)->span_outputs & SPANS_TO_STREAM)
		poll_zones(run, &private->files);
	for (unsigned int i = 0; i < private->files.cooler_count; i++)
		if (private->files.coolers[i].gpu < run->kernel->gpu_count)
			poll_cooler(run, &private->files.coolers[i]);
	if (state->health.last_ns && source->state == SOURCE_MISSING) {
		source->state = SOURCE_SILENT;
		source->code[0] = source->why[0] = source->remedy[0] = '\0';
		text_copy(source->feed, sizeof(source->feed), "sysfs");
	}
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct thermal_private *private = run->private;

	if (!run->kernel || !private || source->state == SOURCE_ACTIVE)
		return;
	if (!private->files.zone_count && !private->files.cooler_count)
		driver_withdraw(source, "no-sensor",
				"no thermal zone or cooling device has a GPU's name");
	else
		source_explain(source, "unreadable", "run as root",
			       "the GPU's files in /sys/class/thermal cannot be read");
}

static const struct source_def sources[] = { { "gpu.thermal", "THERMAL", .auxiliary = true } };
static const struct probe probes[] = { { "cooler_changed", PROBE_RECORD, "cdev_update",
					 .optional = true } };
static const struct probe_object objects[] = { { thermal_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver thermal_driver = {
	"thermal",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct thermal_state),
	.private_size = sizeof(struct thermal_private),
	.present = present,
	.setup = setup,
	.forget = forget,
	.poll = thermal_poll,
	.explain = explain,
};
