// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Arm's own driver for the Mali-400 and 450. */
#include "utgard/utgard.h"

#include <stdio.h>
#include <string.h>

#include "drivers/common/common.h"
#include "kernel/kernel.h"
#include "utgard/utgard.skel.h"
#include "util/files.h"

enum {
	FIELD_PID,
	FIELD_CORE,
	FIELD_ACTIVE,
	FIELD_IS_GP
};

/* The text is "S|PID|GP0:FLUSH|BUILDER", with F for an end and PP for a pixel core. */
static bool parse_core_active(const char *text, size_t length, struct event *event)
{
	if (!length || (text[0] != 'S' && text[0] != 'F'))
		return false;
	event->value[FIELD_ACTIVE] = text[0] == 'S';
	event->value[FIELD_IS_GP] = memmem(text, length, "|GP", 3) != NULL;
	for (const char *at = text; at + 2 < text + length; at++) {
		if (at[0] == 'P' && at[1] >= '0' && at[1] <= '9' && at[2] == ':') {
			event->value[FIELD_CORE] = at[1] - '0';
			return event_has(event, FIELD_PID);
		}
	}
	return false;
}

static void core_active(struct model *m, void *state, const struct event *event)
{
	utgard_core_active(m, state, event->value[FIELD_PID], event->value[FIELD_ACTIVE],
			   event->value[FIELD_IS_GP], event->value[FIELD_CORE]);
}

static void timeline(struct model *m, void *state, const struct event *event)
{
	utgard_timeline(m, state, event->value[0], event->value[1]);
}

static const struct event_def events[] = {
	{ "mali", "mali_core_active", 0, true, .handle = core_active,
	  .parse_text = parse_core_active,
	  .fields = { { "pid", "|" }, { "core_id" }, { "active" }, { "core_type" } } },
	{ "mali", "mali_timeline_event", 0, true, .handle = timeline,
	  .fields = { { "event_id", "event=" }, { "d0" } } },
};

static const struct probe probes[] = {
	{ "core_active", PROBE_RAW, "mali_core_active", 0, true },
	{ "timeline", PROBE_RAW, "mali_timeline_event", 0, true },
};

static void find_devices(struct kernel *kernel)
{
	if (files_exist("/sys/class/misc/mali") &&
	    !files_exist("/sys/class/misc/mali/device/gpuinfo"))
		kernel_add_gpu(kernel, "misc", "mali", "utgard");
}

static bool present(const struct kernel *kernel)
{
	return kernel_find_gpu(kernel, "utgard") ||
	       kernel_has_event(kernel, "mali", "mali_timeline_event");
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct utgard_state *state = run->state;

	for (struct utgard_core *core = state->cores; core < state->cores + UTGARD_CORES; core++) {
		if (core->running)
			run_retract(run->model, core->engine);
		core->running = false;
		core->by_timeline = true;
	}
}

static void setup(struct driver_run *run)
{
	struct utgard_state *state = run->state;
	char name[NAME_SIZE];

	driver_name_gpu(run, &state->gpu, "utgard", "mali");
	for (unsigned int core = 0; core < UTGARD_PP_CORES; core++) {
		snprintf(name, sizeof(name), "pp%u", core);
		state->cores[core].name = driver_name(run->model, name);
	}
	state->cores[UTGARD_GP].name = driver_name(run->model, "gp");
	forget(run, 0);
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct utgard_state *state = run->state;

	if (source->state == SOURCE_ACTIVE && !run->kernel && !state->has_core_active)
		source_explain(source, "no-owner", "turn on mali_core_active too",
			       "the text of mali_timeline_event names no process");
}

static const struct source_def sources[] = { { "utgard.jobs", "CONFIG_MALI400_PROFILING" } };
static const struct probe_object objects[] = { { utgard_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver utgard_driver = {
	"utgard",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct utgard_state),
	.find_devices = find_devices,
	.present = present,
	.setup = setup,
	.forget = forget,
	.explain = explain,
};
