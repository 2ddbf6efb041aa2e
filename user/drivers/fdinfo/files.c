// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/fdinfo/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drivers/common/devices.h"
#include "model/process.h"
#include "util/files.h"

/* A process opens the GPU early, so each search waits a second longer, up to this. */
#define SEARCH_LATEST_SECONDS 15
/* Where no event tells of a new client. */
#define SWEEP_NS (2 * NS_PER_S)

struct search {
	struct drm_files *files;
	const struct driver_run *run;
};

/* Not Xe, which wakes its GPU to fill in the text; nor drivers whose jobs name no process to us. */
bool drm_files_cover(const struct kernel_gpu *gpu)
{
	static const char *const names[] = { "panthor", "panfrost", "lima",  "msm",
					     "v3d",	"etnaviv",  "amdgpu" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(gpu->driver, names[i]))
			return true;
	return false;
}

static bool read_usage(u32 pid, int fd, struct usage *usage)
{
	char text[4096];

	return files_read(text, sizeof(text), "/proc/%u/fdinfo/%d", pid, fd) > 0 &&
	       usage_parse(text, usage);
}

bool drm_file_read(const struct drm_file *file, struct usage *usage)
{
	return read_usage(file->pid, file->fd, usage) && usage->client_id == file->client_id;
}

/* `node` is as under /dev/dri. */
static const struct kernel_gpu *gpu_of_node(const struct kernel *kernel, const char *node)
{
	for (unsigned int i = 0; i < kernel->gpu_count; i++) {
		const struct kernel_gpu *gpu = &kernel->gpus[i];

		if (drm_files_cover(gpu) &&
		    files_exist("/sys/class/drm/%s/device/drm/%s", node, gpu->name))
			return gpu;
	}
	return NULL;
}

static bool has_had_jobs(const struct process *process)
{
	for (size_t i = 0; i < MAX_ENGINES; i++)
		if (process->lanes[i].run || process->lanes[i].latency)
			return true;
	return false;
}

static bool pid_has_had_jobs(struct model *m, u32 pid)
{
	u32 number = side_find(m, process_key(pid));

	return number && has_had_jobs(process_at(m, number));
}

static void follow(const struct search *search, struct drm_file found)
{
	struct drm_files *files = search->files;
	struct model *m = search->run->model;

	for (struct drm_file *file = files->files; file < files->files + files->count; file++) {
		if (file->client_id != found.client_id || file->gpu != found.gpu)
			continue;
		/* A display server or a parent may hold a file that only another process uses. */
		if (file->pid != found.pid && pid_has_had_jobs(m, found.pid) &&
		    !pid_has_had_jobs(m, file->pid)) {
			file->former_pid = file->pid;
			file->pid = found.pid;
			file->fd = found.fd;
		}
		return;
	}
	if (files->count == MAX_DRM_FILES) {
		files->refused++;
		return;
	}
	if (!files->swept && found.client_id > files->last_old_client_id)
		files->last_old_client_id = found.client_id;
	found.has_baseline = found.client_id > files->last_old_client_id;
	files->files[files->count++] = found;
}

static void search_process(const struct search *search, u32 pid)
{
	static const char prefix[] = "/dev/dri/";
	char path[PATH_MAX];
	DIR *folder = opendir(files_path(path, sizeof(path), "/proc/%u/fd", pid));
	const struct dirent *entry;

	while (folder && (entry = readdir(folder))) {
		char target[32] = "";
		const struct kernel_gpu *gpu;
		struct usage usage;
		int fd;

		if (readlinkat(dirfd(folder), entry->d_name, target, sizeof(target) - 1) < 0 ||
		    strncmp(target, prefix, sizeof(prefix) - 1) != 0)
			continue;
		fd = (int)strtol(entry->d_name, NULL, 10);
		gpu = gpu_of_node(search->run->kernel, target + sizeof(prefix) - 1);
		if (!gpu)
			continue;
		if (read_usage(pid, fd, &usage))
			follow(search, (struct drm_file){
					       usage.client_id, .pid = pid, .fd = fd,
					       .gpu = devices_gpu_number(search->run->model, gpu),
					       .tells_total = strcmp(gpu->driver, "msm") != 0 });
		else if (files_exist("/proc/%u/fdinfo/%d", pid, fd))
			search->files->saw_mute = true;
	}
	if (folder)
		closedir(folder);
}

static int sweep(void *search, const char *name)
{
	u32 pid = strtoul(name, NULL, 10);

	if (pid)
		search_process(search, pid);
	return 0;
}

void drm_files_search(struct drm_files *files, const struct driver_run *run, u64 now_ns)
{
	struct search search = { files, run };

	if (!files->swept || (run->kernel->traces_nothing && now_ns >= files->next_sweep_ns)) {
		files_each(sweep, &search, "/proc");
		files->next_sweep_ns = now_ns + SWEEP_NS;
	}
	files->swept = true;
	for (u32 number = PROCESS_FIRST; number < MAX_PROCESSES; number++) {
		const struct process *process = process_at(run->model, number);
		typeof(&files->searched[0]) searched = &files->searched[number];
		u32 pid = process->live_pid;

		if (!process->key || !pid || pid == PID_NONE || process->exited)
			continue;
		if (searched->pid != pid)
			*searched = (typeof(*searched)){ pid };
		if (now_ns < searched->next_ns || !has_had_jobs(process))
			continue;
		search_process(&search, pid);
		searched->scans += searched->scans < SEARCH_LATEST_SECONDS;
		searched->next_ns = now_ns + searched->scans * NS_PER_S;
	}
}
