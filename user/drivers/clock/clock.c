// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The GPU's clock, for any driver: its events, and its starting value from sysfs. */
#include <fnmatch.h>
#include <string.h>

#include "clock/clock.h"
#include "clock/clock.skel.h"
#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "util/text.h"

#define PIXEL_SHADER_CLOCK 1

/* What was counted so far was not the clock. */
static void retract(struct model *m, struct clock_state *state)
{
	struct gpu_clock *clock = &state->clocks[bounded(state->unnamed, MAX_GPUS)];

	state_forget(m, &clock->state, side_now(m));
	states_retract(m, METRIC_FREQUENCY_TIME, device_gpu(&state->devices, state->unnamed), 0, 0);
	clock->told = false;
}

static void on_devfreq(struct model *m, void *context, const struct event *event)
{
	struct clock_state *state = context;

	devices_meet(&state->devices, m, event->string[0]);
	clock_on_devfreq(m, state, event);
}

static void on_vendor(struct model *m, void *state, const struct event *event)
{
	clock_on_vendor(m, state, event);
}

static void on_ged(struct model *m, void *context, const struct event *event)
{
	struct clock_state *state = context;

	if (state->devices.recorded && !state->clocks[0].devfreq_is_cap) {
		state->clocks[0].devfreq_is_cap = true;
		retract(m, state);
	}
	clock_on_vendor(m, state, event);
}

/*
 * Other tools show a Pixel's clock 0, and so do we for their traces, until the shaders change their
 * rate: from then on it would mislead.
 */
static void follow_shaders(struct model *m, struct clock_state *state)
{
	if (state->index || !state->is_pixel || !(state->shaders_moved || state->has_start))
		return;
	state->index = PIXEL_SHADER_CLOCK;
	if (!state->shaders_since_ns)
		return;
	retract(m, state);
	clock_count(m, state->clocks, device_gpu(&state->devices, 0), state->shaders_khz,
		    state->shaders_since_ns);
}

static void tell_numbered(struct model *m, struct clock_state *state, enum rank rank, u32 khz,
			  u32 index)
{
	if (state->devices.recorded && index == PIXEL_SHADER_CLOCK && khz <= CLOCK_MAX_KHZ &&
	    (khz != state->shaders_khz || !state->shaders_since_ns)) {
		state->shaders_moved |=
			khz && state->shaders_running_khz && khz != state->shaders_running_khz;
		follow_shaders(m, state);
		state->shaders_since_ns = side_now(m);
		state->shaders_khz = khz;
		state->shaders_running_khz = khz ?: state->shaders_running_khz;
	}
	if (index == state->index)
		clock_tell(m, state, state->unnamed, rank, khz);
}

static void on_gpu_frequency(struct model *m, void *context, const struct event *event)
{
	struct clock_state *state = context;

	/* A rate may be set while the clock is stopped. */
	if (state->by_set_rate &&
	    *rank_best(m, GPU_DEFAULT, RANK_GPU_FREQUENCY) < RANK_GPU_FREQUENCY)
		retract(m, state);
	state->by_set_rate = false;
	tell_numbered(m, state, RANK_GPU_FREQUENCY, event->value[0], event->value[1]);
}

/* It fires for every clock of the chip. Pixel's are gpu0 and gpu1 in kHz, where hertz are usual. */
static void on_set_rate(struct model *m, void *context, const struct event *event)
{
	struct clock_state *state = context;
	const char *name = event->string[0];
	u64 rate = event->value[1];

	if (fnmatch("gpu[01]", name, 0))
		return;
	state->by_set_rate = true;
	tell_numbered(m, state, RANK_VENDOR_CLOCK, rate > CLOCK_MAX_KHZ ? rate / 1000 : rate,
		      name[3] - '0');
}

static void on_pixel(struct model *m, void *context, const struct event *event)
{
	struct clock_state *state = context;

	state->is_pixel = true;
	follow_shaders(m, state);
}

/* A line whose clock is missing must not read as a stopped clock. */
static bool has_first(const char *text, size_t length, struct event *event)
{
	return event_has(event, 0);
}

static bool has_second(const char *text, size_t length, struct event *event)
{
	return event_has(event, 1);
}

/* clang-format off */
#define DEVFREQ(event_name) \
	{ "devfreq", event_name, .optional = true, .handle = on_devfreq, .parse_text = has_second, \
	  .fields = { { "dev_name", "dev_name=", FIELD_STRING }, { "freq", " freq=" } } }

#define VENDOR(system, event_name, field, marker, unit_hertz) \
	{ system, event_name, .optional = true, .handle = on_vendor, .parse_text = has_first, \
	  .tag = (unit_hertz), .fields = { { field, marker } } }

/* "state=" in one body and "gpu_freq=" in the other, and a line does not name its system. */
#define GPU_FREQUENCY(system, event_name) \
	{ system, event_name, .optional = true, .handle = on_gpu_frequency, .parse_text = has_first, \
	  .fields = { { "state|gpu_freq", "=" }, { "gpu_id", "gpu_id=" } } }
/* clang-format on */

static const struct event_def events[] = {
	[CLOCK_DEVFREQ_FREQUENCY] = DEVFREQ("devfreq_frequency"),
	/* It repeats the clock at each poll of the governor, and is all that Linux 5.10 has. */
	[CLOCK_DEVFREQ_MONITOR] = DEVFREQ("devfreq_monitor"),
	[CLOCK_MALI_DVFS] =
		VENDOR("mali", "mali_dvfs_set_clock", "frequency", "frequency=", 1000000),
	[CLOCK_MSM] = VENDOR("drm_msm_gpu", "msm_gpu_freq_change", "freq", "new_freq=", 1000000),
	[CLOCK_KGSL_PWRLEVEL] = VENDOR("kgsl", "kgsl_pwrlevel", "freq", " freq=", 1),
	[CLOCK_GED] = { "ged", "GPU_DVFS__Frequency", .optional = true, .handle = on_ged,
			.parse_text = has_first, .tag = 1000000,
			.fields = { { "real_stack|real", "real_stack=" } } },
	[CLOCK_GPU_FREQUENCY] = GPU_FREQUENCY("power", "gpu_frequency"),
	[CLOCK_KGSL_GPU_FREQUENCY] = GPU_FREQUENCY("kgsl", "gpu_frequency"),
	[CLOCK_KGSL_GPU_FREQUENCY_RENAMED] = GPU_FREQUENCY("kgsl", "kgsl_gpu_frequency"),
	/* Live, gpu_frequency tells the same at a fraction of the cost. */
	[CLOCK_SET_RATE] = { "power", "clock_set_rate", .optional = true, .handle = on_set_rate,
			     .parse_text = has_second, .wanted = driver_only_in_traces,
			     .fields = { { "name", "", FIELD_STRING }, { "state", " state=" } } },
	[CLOCK_PIXEL] = { "mali", "gpu_power_state", .optional = true, .handle = on_pixel },
};

static const struct probe probes[] = {
	{ "devfreq_change", PROBE_RECORD, "devfreq_frequency", .optional = true },
	{ "devfreq_monitor", PROBE_RECORD, "devfreq_monitor", .optional = true },
	{ "mali_dvfs", PROBE_RECORD, "mali_dvfs_set_clock", .optional = true },
	{ "msm_change", PROBE_RECORD, "msm_gpu_freq_change", .optional = true },
	{ "kgsl_pwrlevel", PROBE_RECORD, "kgsl_pwrlevel", .optional = true },
	{ "ged_frequency", PROBE_RECORD, "GPU_DVFS__Frequency", .optional = true },
	{ "gpu_frequency", PROBE_RAW, "gpu_frequency", .optional = true },
	{ "renamed", PROBE_RAW, "kgsl_gpu_frequency", .optional = true },
};

static const struct probe_object objects[] = { { clock_bpf__elf_bytes, NULL, LIST(probes) } };
static const struct source_def sources[] = { { "gpu.clock", "PM_DEVFREQ", .auxiliary = true } };

static void survey(struct driver_run *run)
{
	struct clock_state *state = run->state;
	unsigned int candidates = 0;
	u32 unnamed = 0;

	for (unsigned int i = 0; i < run->kernel->gpu_count; i++) {
		const struct kernel_gpu *gpu = &run->kernel->gpus[i];
		u32 device = devices_add_devfreq(&state->devices, run->model, gpu);

		if (device != DEVICE_NONE)
			state->clocks[device].devfreq_is_cap = gpu->devfreq_is_cap;
		if (!devices_gpu_is_drm(gpu) || !strcmp(gpu->driver, "msm"))
			unnamed = candidates++ ? DEVICE_NONE : device;
	}
	state->unnamed = unnamed;
	state->index = kernel_is_pixel(run->kernel) ? PIXEL_SHADER_CLOCK : 0;
}

static bool clock_present(const struct kernel *kernel)
{
	return kernel->gpu_count || kernel_has_event(kernel, "power", "gpu_frequency");
}

static void clock_setup(struct driver_run *run)
{
	struct clock_state *state = run->state;

	state->devices.recorded = !run->kernel;
	if (run->kernel)
		survey(run);
}

/* What was lost may have been a change. */
static void clock_forget(struct driver_run *run, u64 now_ns)
{
	struct clock_state *state = run->state;

	for (size_t i = 0; i < MAX_GPUS; i++) {
		state_forget(run->model, &state->clocks[i].state, now_ns);
		state->clocks[i].told = false;
		*rank_best(run->model, i, RANK_SYSFS_CLOCK) = RANK_NONE;
	}
}

static void serve_without_events(struct driver_run *run, const char *feed)
{
	struct source *source = &run->sources[0];

	if (source->state != SOURCE_MISSING)
		return;
	source->state = SOURCE_SILENT;
	text_copy(source->feed, sizeof(source->feed), feed);
	if (run->kernel)
		source_explain_more(source, "polled", "", "the clock is read once a second");
}

/* A recording starts with what sysfs said, and a fixed governor sends nothing after that. */
static void take_recorded_start(struct driver_run *run)
{
	json_int_t hertz = json_integer_value(json_object_get(run->context, "frequency_hertz"));
	const char *governor = json_string_value(json_object_get(run->context, "governor"));
	struct clock_state *state = run->state;

	if (governor && !strcmp(governor, CAPPING_GOVERNOR))
		state->clocks[0].devfreq_is_cap = true;
	if (state->has_start || hertz <= 0)
		return;
	state->has_start = true;
	clock_tell(run->model, run->state, 0, RANK_SYSFS_CLOCK, hertz / 1000);
	serve_without_events(run, run->feed);
}

/* sysfs serves until an event has spoken. */
static void clock_poll(struct driver_run *run, u64 now_ns)
{
	struct clock_state *state = run->state;

	if (!run->kernel) {
		take_recorded_start(run);
		return;
	}
	survey(run);
	for (unsigned int i = 0; i < run->kernel->gpu_count; i++) {
		u32 device =
			devices_add_devfreq(&state->devices, run->model, &run->kernel->gpus[i]);
		u64 hertz;

		if (device == DEVICE_NONE ||
		    rank_is_beaten(run->model, device_gpu(&state->devices, device),
				   RANK_SYSFS_CLOCK))
			continue;
		hertz = kernel_gpu_hertz(run->kernel, &run->kernel->gpus[i]);
		if (!hertz)
			continue;
		clock_tell(run->model, state, device, RANK_SYSFS_CLOCK, hertz / 1000);
		serve_without_events(run, "sysfs");
	}
	for (u32 device = 0; device < MAX_GPUS; device++)
		clock_settle(run->model, state, device);
}

static void clock_explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct clock_state *state = run->state;

	if (state && state->is_pixel && state->shaders_running_khz && !state->index)
		source_explain_more(
			source, "top-clock", "",
			"this is the clock of the job manager and the tiler; the shader cores ran at %u MHz",
			state->shaders_running_khz / 1000);
	else if (source->state == SOURCE_SILENT && state && state->clocks[0].devfreq_is_cap)
		source_explain(
			source, "no-clock", "",
			"devfreq holds only the thermal cap here, and MediaTek's governor has not told the clock");
	else if (source->state == SOURCE_SILENT && run->kernel)
		source_explain(
			source, "no-clock", "",
			"the GPU has no devfreq device, and no event has told its clock yet");
}

const struct driver clock_driver = {
	"clock",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct clock_state),
	.present = clock_present,
	.setup = clock_setup,
	.forget = clock_forget,
	.poll = clock_poll,
	.explain = clock_explain,
};
