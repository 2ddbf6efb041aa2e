// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/sched/panfrost.h"

#include <stdlib.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "sched/faults.h"
#include "util/files.h"

/* Its events fire for the whole machine. The scheduler may load well before the GPU's driver. */
bool panfrost_may_be_here(const struct kernel *kernel)
{
	return !kernel->gpu_count || kernel_find_gpu(kernel, "panfrost");
}

bool panfrost_wants_dma_map(const struct kernel *kernel)
{
	return panfrost_may_be_here(kernel) && kernel_has_event(kernel, "dma", "dma_map_sg");
}

/* Before Linux 6.12. The flush that ends a fault takes a reference to the GPU, and drops it. */
bool panfrost_wants_rpm_usage(const struct kernel *kernel)
{
	return panfrost_may_be_here(kernel) && !panfrost_wants_dma_map(kernel);
}

bool panfrost_parse_message(const char *text, size_t length, struct event *event)
{
	memcpy(event->message, text, length < EVENT_MESSAGE_SIZE ? length : EVENT_MESSAGE_SIZE - 1);
	event->present = 1;
	return true;
}

void panfrost_handle_message(struct model *m, void *state, const struct event *event)
{
	panfrost_on_message(m, state, event->message, event->tid);
}

void panfrost_handle_interrupt(struct model *m, void *context, const struct event *event)
{
	struct sched_state *state = context;

	if (strncmp(event->string[0], "panfrost-", 9) != 0)
		return;
	state->faults.saw_irq = true;
	if (!strcmp(event->string[0], "panfrost-mmu"))
		fault_on_interrupt(m, state);
}

/* A trace that we did not filter also has the buffers that clients map, and may have both events. */
void panfrost_handle_mapped(struct model *m, void *context, const struct event *event)
{
	struct sched_state *state = context;

	state->faults.saw_dma |= event->tag == SCHED_DMA_MAP;
	if (!fault_may_end_in(state, event->tid) ||
	    (state->faults.saw_dma && event->tag != SCHED_DMA_MAP) ||
	    side_find(m, process_key(event_pid(event))))
		return;
	devices_meet(&state->faults.devices, m, event->string[0]);
	fault_on_mapped(m, state, event->string[0], event->tid);
}

void panfrost_setup(struct driver_run *run)
{
	static const char *const slots[] = { "fragment", "vertex-compute", "compute-only" };
	static const char *const neutral[] = { "pan_js-a", "pan_js-b", "pan_js-c" };
	struct sched_state *state = run->state;

	for (size_t i = 0; i < PANFROST_SLOTS; i++) {
		state->slot_names[i] = driver_name(run->model, slots[i]);
		state->neutral_names[i] = driver_name(run->model, neutral[i]);
	}
	state->faults.grow_name = driver_name(run->model, "grow");
	state->faults.fatal_name = driver_name(run->model, "fatal");
	state->faults.devices.recorded = !run->kernel;
}

#define MMU_IRQ_FOLDER "/proc/irq/%lu/panfrost-mmu"

static int visit_irq(void *context, const char *name)
{
	unsigned long irq = strtoul(name, NULL, 10);

	if (!files_exist(MMU_IRQ_FOLDER, irq))
		return 0;
	((struct panfrost_faults *)context)->irq = irq;
	return 1;
}

void panfrost_survey(struct driver_run *run)
{
	const struct kernel_gpu *gpu =
		run->kernel ? kernel_find_gpu(run->kernel, "panfrost") : NULL;
	struct panfrost_faults *faults = &((struct sched_state *)run->state)->faults;

	if (!gpu)
		return;
	devices_add(&faults->devices, gpu->device_name, GPU_DEFAULT);
	if (!files_exist(MMU_IRQ_FOLDER, (unsigned long)faults->irq))
		files_each(visit_irq, faults, "/proc/irq");
}

void panfrost_forget(struct driver_run *run)
{
	struct sched_state *state = run->state;

	for (size_t i = 0; i < PANFROST_SLOTS; i++)
		state->slots[i].began_ns = state->slots[i].stopped_ns = 0;
	state->reset = (struct panfrost_reset){ 0 };
	state->failing_task = state->faults.thread = 0;
	state->faults.waiting = false;
	if (state->faults.owed_fatal)
		fault_count_fatal(run->model, state, PROCESS_UNKNOWN);
}

/* gpu-top's own recording has the events on, even if none came. */
static bool trace_would_show_faults(const struct driver_run *run)
{
	const char *driver = json_string_value(json_object_get(run->context, "driver"));
	const struct sched_state *state = run->state;

	return (state && (state->faults.saw_irq || state->health[SCHED_FAULTS].last_ns)) ||
	       (driver && !strcmp(driver, "panfrost"));
}

void panfrost_explain_faults(const struct driver_run *run, struct source *source)
{
	const struct sched_state *state = run->state;

	if (run->kernel && !kernel_find_gpu(run->kernel, "panfrost"))
		driver_withdraw(source, "no-driver", "no GPU here has Panfrost");
	else if (!run->kernel && !trace_would_show_faults(run))
		driver_withdraw(source, "not-in-trace", "the trace holds none of its events");
	else if (!state || source->state != SOURCE_SILENT)
		return;
	else if (run->kernel && !strcmp(source->feed, "bpf") && !state->faults.irq)
		source_explain(source, "no-interrupt", "try --feed tracefs",
			       "no heap faults: /proc/irq does not list the MMU's interrupt");
	else if (!run->kernel && state->faults.waiting)
		source_explain(source, "not-in-trace", "gpu-top record turns on all that is needed",
			       "the trace has faults, and no event that tells their ends");
}
