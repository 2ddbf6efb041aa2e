// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Memory per process, from the event that Android asks of every GPU driver. */
#include <stdio.h>

#include "drivers/common/devices.h"
#include "memory/memory.h"
#include "memory/memory.skel.h"

enum {
	TOTAL_GPU,
	TOTAL_PID,
	TOTAL_BYTES,
};

/* Only kbase sends a gpu_id other than 0. */
static u32 kbase_gpu_name(struct model *m, u32 gpu_id)
{
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "mali%u", gpu_id);
	return driver_name(m, name);
}

static void on_total(struct model *m, void *context, const struct event *event)
{
	struct memory_state *state = context;
	u32 gpu_id = event->value[TOTAL_GPU];

	if (gpu_id && gpu_id < MAX_GPUS && !state->gpus[gpu_id])
		state->gpus[gpu_id] = gpu_number(m, kbase_gpu_name(m, gpu_id));
	memory_on_total(m, state, gpu_id, event->value[TOTAL_PID], event->value[TOTAL_BYTES]);
}

static bool is_whole(const char *text, size_t length, struct event *event)
{
	return event_has(event, TOTAL_PID) && event_has(event, TOTAL_BYTES);
}

static const struct event_def events[] = {
	{ "gpu_mem", "gpu_mem_total",
	  .fields = { { "gpu_id", "gpu_id=" }, { "pid", "pid=" }, { "size", "size=" } },
	  .handle = on_total, .parse_text = is_whole },
};

static const struct probe probes[] = { { "gpu_mem_total", PROBE_RAW, "gpu_mem_total" } };
static const struct probe_object objects[] = { { memory_bpf__elf_bytes, NULL, LIST(probes) } };
static const struct source_def sources[] = { { "gpu.memory", "TRACE_GPU_MEM", .auxiliary = true } };

static bool memory_present(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "gpu_mem", "gpu_mem_total") ||
	       kernel_find_gpu(kernel, "kbase") || kernel_find_gpu(kernel, "kgsl");
}

static void memory_setup(struct driver_run *run)
{
	struct memory_state *state = run->state;
	const struct kernel *kernel = run->kernel;

	if (!kernel)
		return;
	for (unsigned int i = kernel->gpu_count; i--;)
		state->gpus[0] = devices_gpu_number(run->model, &kernel->gpus[i]);
	for (u32 gpu_id = 0; gpu_id < MAX_GPUS; gpu_id++) {
		u64 key = entry_key(TABLE_GPUS, kbase_gpu_name(run->model, gpu_id));
		u32 gpu = side_find(run->model, key);

		if (gpu)
			state->gpus[gpu_id] = gpu;
	}
}

const struct driver memory_driver = {
	"memory",
	LIST(sources),
	LIST(events),
	LIST(objects),
	.state_size = sizeof(struct memory_state),
	.present = memory_present,
	.setup = memory_setup,
};
