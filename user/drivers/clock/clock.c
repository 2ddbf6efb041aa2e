// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The GPU's clock, for any driver: its events, and its starting value from sysfs. */
#include <stdlib.h>
#include <string.h>

#include "clock/clock.h"
#include "clock/clock.skel.h"
#include "drivers/common/devices.h"
#include "util/files.h"
#include "util/text.h"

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

static void on_gpu_frequency(struct model *m, void *state, const struct event *event)
{
	clock_on_gpu_frequency(m, state, event->value[0], event->value[1]);
}

/* A line whose clock is missing must not read as a stopped clock. */
static bool has_first(const char *text, size_t length, struct event *event)
{
	return event_has(event, 0);
}

static bool has_hertz(const char *text, size_t length, struct event *event)
{
	return event_has(event, DEVFREQ_HERTZ);
}

/* clang-format off */
#define DEVFREQ(event_name) \
	{ "devfreq", event_name, .optional = true, .handle = on_devfreq, .parse_text = has_hertz, \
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
	[CLOCK_GPU_FREQUENCY] = GPU_FREQUENCY("power", "gpu_frequency"),
	[CLOCK_KGSL_GPU_FREQUENCY] = GPU_FREQUENCY("kgsl", "gpu_frequency"),
	[CLOCK_KGSL_GPU_FREQUENCY_RENAMED] = GPU_FREQUENCY("kgsl", "kgsl_gpu_frequency"),
};

static const struct probe probes[] = {
	{ "devfreq_change", PROBE_RECORD, "devfreq_frequency", .optional = true },
	{ "devfreq_monitor", PROBE_RECORD, "devfreq_monitor", .optional = true },
	{ "mali_dvfs", PROBE_RECORD, "mali_dvfs_set_clock", .optional = true },
	{ "msm_change", PROBE_RECORD, "msm_gpu_freq_change", .optional = true },
	{ "kgsl_pwrlevel", PROBE_RECORD, "kgsl_pwrlevel", .optional = true },
	{ "gpu_frequency", PROBE_RAW, "gpu_frequency", .optional = true },
	{ "renamed", PROBE_RAW, "kgsl_gpu_frequency", .optional = true },
};

static const struct probe_object objects[] = { { clock_bpf__elf_bytes, NULL, LIST(probes) } };
static const struct source_def sources[] = { { "gpu.clock", "PM_DEVFREQ", .auxiliary = true } };

/* 0 if it cannot be read. */
static u64 sysfs_hertz(const struct kernel_gpu *gpu)
{
	/* cur_freq calls into the driver, which may have to ask hardware that is powered down. */
	static const char *const names[] = { "target_freq", "cur_freq" };
	char text[32];

	for (size_t i = 0; gpu->devfreq[0] && i < ARRAY_SIZE(names); i++)
		if (files_read(text, sizeof(text), "/sys/class/devfreq/%s/%s", gpu->devfreq,
			       names[i]) > 0)
			return strtoull(text, NULL, 10);
	if (files_read(text, sizeof(text), "/sys/class/kgsl/%s/gpuclk", gpu->name) > 0)
		return strtoull(text, NULL, 10);
	return 0;
}

/* The place of a GPU of the kernel. Before Linux 5.6 its devfreq device has another name. */
static u32 list_gpu(struct driver_run *run, const struct kernel_gpu *gpu)
{
	struct clock_state *state = run->state;

	return devices_add(&state->devices, gpu->devfreq[0] ? gpu->devfreq : gpu->device_name,
			   devices_gpu_number(run->model, gpu));
}

static void survey(struct driver_run *run)
{
	struct clock_state *state = run->state;
	unsigned int candidates = 0;
	u32 unnamed = 0;

	for (unsigned int i = 0; i < run->kernel->gpu_count; i++) {
		const struct kernel_gpu *gpu = &run->kernel->gpus[i];
		u32 device = list_gpu(run, gpu);

		if (!devices_gpu_is_drm(gpu) || !strcmp(gpu->driver, "msm"))
			unnamed = candidates++ ? DEVICE_NONE : device;
	}
	state->unnamed = unnamed;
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
	bool *taken = run->private;

	if (*taken || hertz <= 0)
		return;
	*taken = true;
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
		u32 device = list_gpu(run, &run->kernel->gpus[i]);
		u64 hertz;

		if (device == DEVICE_NONE ||
		    rank_is_beaten(run->model, device_gpu(&state->devices, device),
				   RANK_SYSFS_CLOCK))
			continue;
		hertz = sysfs_hertz(&run->kernel->gpus[i]);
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
	if (source->state == SOURCE_SILENT && run->kernel)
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
	.private_size = sizeof(bool),
	.present = clock_present,
	.setup = clock_setup,
	.forget = clock_forget,
	.poll = clock_poll,
	.explain = clock_explain,
};
