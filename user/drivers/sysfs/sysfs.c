// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The whole GPU's load and memory, from the files that vendors add to sysfs. For the poll feed. */
#include <stdlib.h>
#include <string.h>

#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "model/account.h"
#include "util/files.h"
#include "util/text.h"

/* Most of the files tell of the governor's last 50 to 100 ms. */
#define LOAD_PERIOD_NS (250 * NS_PER_MS)

enum {
	SYSFS_LOAD,
	SYSFS_MEMORY,
	SYSFS_SOURCES
};

struct sysfs_state {
	struct source_health health[SYSFS_SOURCES];
	u64 read_ns;
};

/* One that starts with no slash is in the device's folder. A * is the name of its devfreq device. */
struct file {
	const char *driver; /* NULL for any */
	const char *path;
	bool is_ratio; /* it holds a busy and a total time, and not a percentage */
};

/* Not Rockchip's `utilisation`, which sleeps while it measures. */
static const struct file loads[] = {
	{ "kgsl", "/sys/class/kgsl/kgsl-3d0/gpubusy", true },
	{ "kgsl", "/sys/class/kgsl/kgsl-3d0/gpu_busy_percentage" },
	{ "kbase", "utilization" },			       /* Pixel and Exynos */
	{ "kbase", "/sys/kernel/ged/hal/gpu_utilization" },    /* MediaTek */
	{ "kbase", "/sys/module/ged/parameters/gpu_loading" }, /* the same, earlier */
	{ "kbase", "/sys/kernel/gpu/gpu_busy" },	       /* Samsung */
	{ NULL, "*load" },				       /* Rockchip: 37@800000000Hz */
};

static const struct file memories[] = {
	{ "kgsl", "/sys/class/kgsl/kgsl/page_alloc" }, { "kbase", "total_gpu_mem" }, /* Pixel */
};

/* The first of the files that holds a number, or NULL. */
static const struct file *read_first(const struct file *files, size_t count,
				     const struct kernel_gpu *gpu, u64 numbers[2])
{
	for (const struct file *file = files; file < files + count; file++) {
		char text[64], *end;

		if (file->driver ? strcmp(file->driver, gpu->driver) != 0 : !gpu->devfreq[0])
			continue;
		if (*file->path == '*')
			files_read(text, sizeof(text), "/sys/class/devfreq/%s/%s", gpu->devfreq,
				   file->path + 1);
		else
			files_read(text, sizeof(text), "%s%s%s",
				   *file->path == '/' ? "" : gpu->device,
				   *file->path == '/' ? "" : "/", file->path);
		numbers[0] = strtoull(text, &end, 10);
		numbers[1] = strtoull(end, NULL, 10);
		if (end != text && !strchr(text, '-'))
			return file;
	}
	return NULL;
}

/* A governor stops with its GPU, and its file keeps the last load. */
static bool is_suspended(const struct kernel_gpu *gpu)
{
	char status[16];

	files_read(status, sizeof(status), "%s/power/runtime_status", gpu->device);
	return !strcmp(status, "suspended");
}

static void heard(struct driver_run *run, unsigned int source, u64 now_ns)
{
	((struct sysfs_state *)run->state)->health[source].last_ns = now_ns;
	run->sources[source].state = SOURCE_SILENT;
	text_copy(run->sources[source].feed, sizeof(run->sources[source].feed), "sysfs");
}

static void poll_load(struct driver_run *run, const struct kernel_gpu *gpu, u64 now_ns)
{
	const struct sysfs_state *state = run->state;
	u64 numbers[2], elapsed_ns = state->read_ns ? now_ns - state->read_ns : 0;
	const struct file *file = read_first(LIST(loads), gpu, numbers);
	double share;

	if (!file)
		return;
	/* kgsl says "0 0" of an idle GPU. */
	share = (double)numbers[0] / (file->is_ratio ? (double)later_of(numbers[1], 1) : 100);
	if (!file->is_ratio && is_suspended(gpu))
		share = 0;
	clock_add(run->model,
		  series_key(METRIC_GPU_BUSY | METRIC_ESTIMATE, devices_gpu_number(run->model, gpu),
			     PROCESS_NONE, 0),
		  share < 1 ? (u64)(share * (double)elapsed_ns) : elapsed_ns);
	run->poll_period_ns = LOAD_PERIOD_NS;
	heard(run, SYSFS_LOAD, now_ns);
}

static void poll_memory(struct driver_run *run, const struct kernel_gpu *gpu, u64 now_ns)
{
	u64 key =
		series_key(METRIC_GPU_MEMORY, devices_gpu_number(run->model, gpu), PROCESS_NONE, 0);
	u64 numbers[2];

	if (read_first(LIST(memories), gpu, numbers) &&
	    memory_tell(run->model, cell_number(run->model, key), RANK_POLLED_MEMORY, numbers[0],
			now_ns))
		heard(run, SYSFS_MEMORY, now_ns);
}

static void sysfs_poll(struct driver_run *run, u64 now_ns)
{
	struct sysfs_state *state = run->state;

	for (unsigned int i = 0; i < run->kernel->gpu_count; i++) {
		poll_load(run, &run->kernel->gpus[i], now_ns);
		poll_memory(run, &run->kernel->gpus[i], now_ns);
	}
	state->read_ns = now_ns;
}

static bool present(const struct kernel *kernel)
{
	return kernel->traces_nothing && kernel->gpu_count;
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (!run->kernel || !run->kernel->traces_nothing)
		driver_withdraw(source, "no-driver", "only the poll feed reads it");
	else if (source->state == SOURCE_MISSING && !source->absent)
		driver_withdraw(source, "no-file",
				"sysfs has no file for it that this user may read");
}

static const struct source_def sources[] = { { "sysfs.jobs" },
					     { "sysfs.memory", .auxiliary = true } };

const struct driver sysfs_driver = {
	"sysfs",
	LIST(sources),
	.state_size = sizeof(struct sysfs_state),
	.present = present,
	.poll = sysfs_poll,
	.explain = explain,
};
