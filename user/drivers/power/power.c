// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The power states of mainline GPUs: runtime PM for any of them, and Panthor's blocks. */
#include <stdlib.h>
#include <string.h>

#include "drivers/common/devices.h"
#include "power/runtime.h"
#include "power/panthor.skel.h"
#include "power/runtime.skel.h"
#include "util/files.h"
#include "util/text.h"

enum power_level {
	POWER_OFF,
	POWER_ON,
	POWER_UNKNOWN,
};

static void setup(struct driver_run *run, const char *const *domains, size_t count)
{
	struct power_state *state = run->state;

	for (size_t i = 0; i < count; i++)
		for (size_t gpu = 0; gpu < MAX_GPUS; gpu++)
			state->domains[gpu][i].name = driver_name(run->model, domains[i]);
	state->levels[POWER_OFF] = driver_name(run->model, "off");
	state->levels[POWER_ON] = driver_name(run->model, "on");
	state->devices.recorded = !run->kernel;
}

static void power_forget(struct driver_run *run, u64 now_ns)
{
	struct power_state *state = run->state;

	for (size_t i = 0; i < MAX_GPUS; i++)
		for (size_t j = 0; j < ARRAY_SIZE(state->domains[i]); j++)
			domain_forget(run->model, &state->domains[i][j], now_ns);
	memset(state->calls, 0, sizeof(state->calls));
}

/* Reading this file does not resume the device. */
static enum power_level runtime_level(const struct kernel_gpu *gpu)
{
	char text[16];

	if (files_read(text, sizeof(text), "%s/power/runtime_status", gpu->device) < 0)
		return POWER_UNKNOWN;
	if (!strcmp(text, "active"))
		return POWER_ON;
	return strcmp(text, "suspended") ? POWER_UNKNOWN : POWER_OFF;
}

static bool parse_runtime(const char *text, size_t length, struct event *event)
{
	static const char *const names[] = { "=RPM_ACTIVE", "=RPM_RESUMING", "=RPM_SUSPENDED",
					     "=RPM_SUSPENDING" };
	u64 status = 0;

	while (status < ARRAY_SIZE(names) &&
	       !memmem(text, length, names[status], strlen(names[status])))
		status++;
	event->value[RUNTIME_VALUE] = status;
	return memmem(text, length, " status=", 8);
}

enum {
	EVENT_STATUS,
	EVENT_RESUME,
	EVENT_SUSPEND,
	EVENT_RETURN,
};

static void on_runtime(struct model *m, void *context, const struct event *event)
{
	struct power_state *state = context;
	u64 value = event->value[RUNTIME_VALUE];
	u32 device;

	devices_meet(&state->devices, m, event->string[0]);
	device = device_find(&state->devices, event->string[0]);
	if (device == DEVICE_NONE)
		return;
	if (event->tag == EVENT_STATUS)
		runtime_on_status(m, state, device, value);
	else if (event->tag == EVENT_RESUME)
		runtime_on_resume(m, state, device, value, event->tid);
	else if (event->tag == EVENT_SUSPEND)
		runtime_on_suspend(m, state, device, value, event->tid);
	else if (event_has(event, RUNTIME_VALUE))
		runtime_on_return(m, state, device, (s32)value, event->tid);
}

static bool has_status(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "rpm", "rpm_status");
}

static bool lacks_status(const struct kernel *kernel)
{
	return !has_status(kernel);
}

/* clang-format off */
#define RUNTIME(name, number) "rpm", name, .tag = (number), .handle = on_runtime
#define CALL .fields = { { "name", "", FIELD_STRING }, { "flags", "flags-", FIELD_HEX } }

static const struct event_def runtime_events[] = {
	{ RUNTIME("rpm_status", EVENT_STATUS), .wanted = has_status, .parse_text = parse_runtime,
	  .fields = { { "name", "", FIELD_STRING }, { "status" } } },
	{ RUNTIME("rpm_resume", EVENT_RESUME), .wanted = lacks_status, CALL },
	{ RUNTIME("rpm_suspend", EVENT_SUSPEND), .wanted = lacks_status, CALL },
	{ RUNTIME("rpm_return_int", EVENT_RETURN), .wanted = lacks_status,
	  .fields = { { "name", ":", FIELD_STRING }, { "ret", "ret=" } } },
};
/* clang-format on */

static const struct probe runtime_probes[] = {
	{ "rpm_status", PROBE_RAW, "rpm_status" },
	{ "rpm_return", PROBE_RAW, "rpm_return_int" },
	{ "rpm_resume", PROBE_RAW, "rpm_resume" },
	{ "rpm_suspend", PROBE_RAW, "rpm_suspend" },
};
static const struct probe_object runtime_objects[] = {
	{ runtime_bpf__elf_bytes, NULL, LIST(runtime_probes) },
};
static const struct source_def runtime_sources[] = { { "runtime.power", .auxiliary = true } };

/* msm's DRM device is mostly the display controller. Its GPU has events of its own. */
static bool runtime_covers(const struct kernel_gpu *gpu)
{
	return devices_gpu_is_drm(gpu) && strcmp(gpu->driver, "msm") != 0;
}

static bool runtime_present(const struct kernel *kernel)
{
	for (unsigned int i = 0; i < kernel->gpu_count; i++)
		if (runtime_covers(&kernel->gpus[i]))
			return true;
	return false;
}

static void runtime_setup(struct driver_run *run)
{
	static const char *const domains[] = { "device" };

	setup(run, LIST(domains));
}

/*
 * A GPU that never changes its state sends no event, so sysfs tells the first. A change announces
 * itself well before it settles, which keeps this clear of the event that ends it.
 */
static void read_first_level(struct driver_run *run, const struct kernel_gpu *gpu, u32 device,
			     u64 now_ns)
{
	struct power_state *state = run->state;
	const volatile struct domain *domain = state->domains[device];
	enum power_level level = domain->state.clock ? POWER_UNKNOWN : runtime_level(gpu);

	if (level != POWER_UNKNOWN && !domain->asked_ns && !domain->state.clock)
		power_settle(run->model, state, device, 0, level == POWER_ON, now_ns);
}

/* Without the events there are still the kernel's own totals, in milliseconds. */
struct runtime_totals {
	bool in_use;
	bool known[MAX_GPUS];
	u64 ms[MAX_GPUS][POWER_ON + 1];
};

static void read_totals(struct driver_run *run, const struct kernel_gpu *gpu, u32 device,
			u64 now_ns)
{
	struct runtime_totals *totals = run->private;
	struct power_state *state = run->state;

	if (!totals->known[device] && runtime_level(gpu) == POWER_UNKNOWN)
		return;
	for (enum power_level level = POWER_OFF; level <= POWER_ON; level++) {
		u32 names = TWO_NAMES(state->domains[device][0].name, state->levels[level]);
		u64 *last_ms = &totals->ms[device][level], ms;
		char text[24];

		if (files_read(text, sizeof(text), "%s/power/runtime_%s_time", gpu->device,
			       level == POWER_ON ? "active" : "suspended") <= 0)
			return;
		ms = strtoull(text, NULL, 10);
		if (totals->known[device] && ms >= *last_ms)
			clock_add(run->model,
				  series_key(METRIC_POWER_STATE,
					     device_gpu(&state->devices, device), PROCESS_NONE,
					     names),
				  (ms - *last_ms) * NS_PER_MS);
		*last_ms = ms;
	}
	totals->known[device] = true;
	state->health.last_ns = now_ns;
}

static void turn_to_totals(struct driver_run *run)
{
	struct source *source = &run->sources[0];

	((struct runtime_totals *)run->private)->in_use = true;
	source_explain(source, source->code, source->remedy, "no power-ups: %s", source->why);
	source->state = SOURCE_SILENT;
	text_copy(source->feed, sizeof(source->feed), "sysfs");
}

static void runtime_poll(struct driver_run *run, u64 now_ns)
{
	const struct runtime_totals *totals = run->private;
	struct power_state *state = run->state;

	if (!run->kernel)
		return;
	if (run->sources[0].state == SOURCE_MISSING)
		turn_to_totals(run);
	state->last_gpu = 0;
	for (unsigned int i = 0; i < run->kernel->gpu_count; i++) {
		const struct kernel_gpu *gpu = &run->kernel->gpus[i];
		u32 device;

		if (!runtime_covers(gpu))
			continue;
		device = devices_add(&state->devices, gpu->device_name,
				     devices_gpu_number(run->model, gpu));
		if (device != DEVICE_NONE)
			(totals->in_use ? read_totals : read_first_level)(run, gpu, device, now_ns);
	}
}

const struct driver rpm_driver = {
	"runtime",
	LIST(runtime_sources),
	LIST(runtime_events),
	LIST(runtime_objects),
	.state_size = sizeof(struct power_state),
	.private_size = sizeof(struct runtime_totals),
	.present = runtime_present,
	.setup = runtime_setup,
	.forget = power_forget,
	.poll = runtime_poll,
};

static bool parse_panthor(const char *text, size_t length, struct event *event)
{
	size_t name_length = strlen(event->string[0]);

	if (name_length && event->string[0][name_length - 1] == ':')
		event->string[0][name_length - 1] = '\0';
	return event_has(event, 1) && event_has(event, 2) && event_has(event, 3);
}

static void on_panthor(struct model *m, void *context, const struct event *event)
{
	struct power_state *state = context;

	devices_meet(&state->devices, m, event->string[0]);
	power_on_panthor(m, state, event);
}

static const struct event_def panthor_events[] = {
	{ "panthor", "gpu_power_status",
	  .fields = { { "dev_name", "", FIELD_STRING },
		      { "shader_bitmap", "shader_bitmap=" },
		      { "tiler_bitmap", "tiler_bitmap=" },
		      { "l2_bitmap", "l2_bitmap=" } },
	  .handle = on_panthor, .parse_text = parse_panthor },
};

static const struct probe panthor_probes[] = {
	{ "power_status", PROBE_RECORD, "gpu_power_status" },
};
static const struct probe_object panthor_objects[] = {
	{ panthor_bpf__elf_bytes, NULL, LIST(panthor_probes) },
};
static const struct source_def panthor_sources[] = { { "panthor.power", .auxiliary = true } };

/* The driver resumes the GPU to turn this event on, so wait until it is awake anyway. */
static bool panthor_present(const struct kernel *kernel)
{
	const struct kernel_gpu *gpu = kernel_find_gpu(kernel, "panthor");

	return gpu && runtime_level(gpu) != POWER_OFF &&
	       kernel_has_event(kernel, "panthor", "gpu_power_status");
}

static void panthor_setup(struct driver_run *run)
{
	static const char *const domains[] = { "shader", "tiler", "l2" };

	setup(run, LIST(domains));
	devices_survey(&((struct power_state *)run->state)->devices, run);
}

static void panthor_explain(const struct driver_run *run, unsigned int number,
			    struct source *source)
{
	if (!source->absent || !run->kernel || !kernel_find_gpu(run->kernel, "panthor"))
		return;
	source->absent = false;
	if (kernel_has_event(run->kernel, "panthor", "gpu_power_status"))
		source_explain(source, "gpu-asleep", "it starts once the GPU is in use",
			       "the GPU is suspended, and attaching would wake it");
	else
		source_explain(source, "old-kernel", "use a newer kernel",
			       "this Panthor has no gpu_power_status event");
}

const struct driver panthor_driver = {
	"panthor",
	LIST(panthor_sources),
	LIST(panthor_events),
	LIST(panthor_objects),
	.state_size = sizeof(struct power_state),
	.present = panthor_present,
	.waits_for_gpu = true,
	.setup = panthor_setup,
	.forget = power_forget,
	.explain = panthor_explain,
};
