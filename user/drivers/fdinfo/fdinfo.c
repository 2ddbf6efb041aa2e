// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* DRM's usage statistics: memory per process, and busy time where no event can time a job. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/common/devices.h"
#include "drivers/fdinfo/files.h"
#include "model/account.h"
#include "util/files.h"
#include "util/text.h"

enum {
	FDINFO_JOBS,
	FDINFO_MEMORY,
	FDINFO_SOURCES
};

struct fdinfo_state {
	struct source_health health[FDINFO_SOURCES];
};

/* A driver that counts busy time only while its sysfs file `profiling` has this bit. */
static const struct profiling_switch {
	const char *driver;
	unsigned long bit;
} switches[] = { { "panthor", 2 }, { "panfrost", 1 } };

/* The name that the scheduler's events give the same engine. */
static const char *engine_label(const char *name)
{
	if (!strcmp(name, "panthor"))
		return "panthor-queue";
	return strcmp(name, "vertex-tiler") ? name : "vertex-compute";
}

static void count_busy(struct driver_run *run, struct drm_file *file, const struct usage *usage,
		       u64 now_ns)
{
	struct fdinfo_state *state = run->state;
	struct model *m = run->model;

	for (unsigned int i = 0; i < usage->engine_count; i++) {
		const struct engine_usage *used = &usage->engines[i];
		u64 gained_ns = usage_gain_ns(file->busy_ns[i], used->busy_ns);
		u32 engine;

		if (!gained_ns)
			continue;
		file->busy_ns[i] = used->busy_ns;
		if (!file->has_baseline || !rank_claim(m, file->gpu, RANK_FDINFO_BUSY))
			continue;
		engine = engine_number(m, file->gpu, driver_name(m, engine_label(used->name)),
				       ENGINE_RING);
		if (!engine)
			continue;
		clock_add(m,
			  series_key(METRIC_ENGINE_BUSY | METRIC_ESTIMATE, engine,
				     process_of(m, file->pid), 0),
			  gained_ns);
		state->health[FDINFO_JOBS].last_ns = now_ns;
	}
	file->has_baseline |= usage->engine_count > 0;
}

/* The GPU's total is the sum of its clients', in which a shared buffer counts for each. */
static void publish_memory(struct driver_run *run, const struct drm_file *changed, u32 pid,
			   u64 now_ns)
{
	const struct drm_files *files = run->private;
	struct fdinfo_state *state = run->state;
	u64 bytes = 0, total_bytes = 0, key;
	struct model *m = run->model;

	for (const struct drm_file *file = files->files; file < files->files + files->count;
	     file++) {
		if (file->gpu != changed->gpu)
			continue;
		total_bytes += file->bytes;
		bytes += file->pid == pid ? file->bytes : 0;
	}
	key = series_key(METRIC_GPU_MEMORY | METRIC_ESTIMATE, changed->gpu, PROCESS_NONE, 0);
	if (changed->tells_total && !side_find(m, key & ~(u64)METRIC_ESTIMATE))
		memory_tell(m, cell_number(m, key), RANK_POLLED_MEMORY, total_bytes, now_ns);
	/* A process whose rows are gone must not get new ones just to hold a 0. */
	if (!bytes && !side_find(m, process_key(pid)))
		return;
	key = series_key(METRIC_PROCESS_MEMORY, changed->gpu, process_of(m, pid), 0);
	if (memory_tell(m, cell_number(m, key), RANK_POLLED_MEMORY, bytes, now_ns))
		state->health[FDINFO_MEMORY].last_ns = now_ns;
}

static void count_memory(struct driver_run *run, struct drm_file *file, const struct usage *usage,
			 u64 now_ns)
{
	u32 former_pid = file->former_pid;

	if (!usage->has_bytes || (file->has_bytes && file->bytes == usage->bytes && !former_pid))
		return;
	file->bytes = usage->bytes;
	file->has_bytes = true;
	file->former_pid = 0;
	publish_memory(run, file, file->pid, now_ns);
	if (former_pid)
		publish_memory(run, file, former_pid, now_ns);
}

/* What a client did after its last reading is lost with the file, so busy time is an estimate. */
static void read_files(struct driver_run *run, u64 now_ns)
{
	struct drm_files *files = run->private;

	for (unsigned int i = files->count; i--;) {
		struct drm_file closed = files->files[i];
		struct usage usage;

		if (drm_file_read(&files->files[i], &usage)) {
			count_busy(run, &files->files[i], &usage, now_ns);
			count_memory(run, &files->files[i], &usage, now_ns);
			continue;
		}
		files->files[i] = files->files[--files->count];
		if (closed.has_bytes)
			publish_memory(run, &closed, closed.pid, now_ns);
	}
}

/* Explains the source, and returns true, if this GPU's driver will give no busy time. */
static bool explain_switch(const struct kernel_gpu *gpu, struct source *source)
{
	char value[16], remedy[SOURCE_TEXT_SIZE];
	unsigned long mask;

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
		if (strcmp(gpu->driver, switches[i].driver) != 0)
			continue;
		if (files_read(value, sizeof(value), "%s/profiling", gpu->device) < 0)
			break;
		mask = strtoul(value, NULL, 0);
		if (mask & switches[i].bit)
			return false;
		snprintf(remedy, sizeof(remedy), "echo %lu | sudo tee %s/profiling",
			 mask | switches[i].bit, gpu->device);
		source_explain(source, "switch-off", remedy,
			       "%s counts busy time only while its profiling switch is on%s",
			       gpu->driver, i ? ", which matters only without sched.jobs" : "");
		return true;
	}
	if (strcmp(gpu->driver, "panthor") != 0)
		return false;
	source_explain(source, "old-kernel", "use Linux 6.13 or later",
		       "this Panthor has no profiling switch, and counts no busy time");
	return true;
}

/* The switch may be turned while we watch. */
static void review_switches(struct driver_run *run)
{
	struct source *source = &run->sources[FDINFO_JOBS];

	source_explain(source, "", "", "%s", "");
	source->state = SOURCE_MISSING;
	for (unsigned int i = 0; i < run->kernel->gpu_count; i++)
		if (drm_files_cover(&run->kernel->gpus[i]) &&
		    !explain_switch(&run->kernel->gpus[i], source))
			source->state = SOURCE_SILENT;
}

static bool fdinfo_present(const struct kernel *kernel)
{
	for (unsigned int i = 0; i < kernel->gpu_count; i++)
		if (drm_files_cover(&kernel->gpus[i]))
			return true;
	return false;
}

static void fdinfo_setup(struct driver_run *run)
{
	for (int i = 0; i < FDINFO_SOURCES && run->kernel; i++) {
		struct source *source = &run->sources[i];

		if (!run->kernel->initial_pid_namespace) {
			source_explain(source, "pid-namespace", "share the host's pid namespace",
				       "this /proc does not show the processes that events name");
			continue;
		}
		source->state = SOURCE_SILENT;
		text_copy(source->feed, sizeof(source->feed), "procfs");
	}
	if (run->kernel && run->kernel->initial_pid_namespace)
		review_switches(run);
}

static void fdinfo_poll(struct driver_run *run, u64 now_ns)
{
	struct fdinfo_state *state = run->state;
	struct drm_files *files = run->private;

	if (!run->kernel || !run->kernel->initial_pid_namespace)
		return;
	review_switches(run);
	drm_files_search(files, run, now_ns);
	read_files(run, now_ns);
	state->health[FDINFO_MEMORY].anomalies[ANOMALY_OUT_OF_RANGE] = files->refused;
	run->poll_period_ns = run->sources[FDINFO_JOBS].state != SOURCE_MISSING &&
					      kernel_find_gpu(run->kernel, "panthor") ?
				      NS_PER_S / 4 :
				      0;
}

static void fdinfo_explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	const struct drm_files *files = run->private;

	if (!run->kernel)
		source_explain(source, "not-in-trace", "watch the live kernel",
			       "a trace cannot hold what /proc says");
	else if (source->absent)
		source_explain(source, "no-driver", "", "no GPU here has a mainline DRM driver");
	else if (source->state == SOURCE_ACTIVE && number == FDINFO_JOBS &&
		 kernel_find_gpu(run->kernel, "panfrost"))
		source_explain(
			source, "counts-waits", "sched.jobs has the true figure",
			"busy time is too high: Panfrost also counts a job's wait behind the one before");
	else if (source->state != SOURCE_SILENT)
		return;
	else if (!files->count && files->saw_mute)
		source_explain(source, "old-kernel",
			       kernel_find_gpu(run->kernel, "panfrost") ? "use Linux 6.7 or later" :
									  "",
			       "this driver's files have no usage statistics");
	else if (!files->count)
		source_explain(
			source, "no-clients",
			"start some GPU work; to see other users' processes, run as root",
			"no process that we may inspect has a GPU file with usage statistics");
	else
		source_explain(source, "silent", "", "the driver has reported no %s yet",
			       number == FDINFO_JOBS ? "busy time" : "memory");
}

static const struct source_def sources[] = {
	[FDINFO_JOBS] = { "fdinfo.jobs", .rank = RANK_FDINFO_BUSY },
	[FDINFO_MEMORY] = { "fdinfo.memory", .auxiliary = true },
};

const struct driver fdinfo_driver = {
	"fdinfo",
	LIST(sources),
	.state_size = sizeof(struct fdinfo_state),
	.private_size = sizeof(struct drm_files),
	.present = fdinfo_present,
	.setup = fdinfo_setup,
	.poll = fdinfo_poll,
	.explain = fdinfo_explain,
};
