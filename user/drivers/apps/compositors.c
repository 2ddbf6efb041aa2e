// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/compositors.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/kernel.h"
#include "model/app.h"
#include "snapshots/compositors.h"
#include "util/files.h"

#define LOCK_ENDING ".lock"

static void mark(struct presenter *presenter)
{
	if (presenter)
		presenter->serves = true;
}

void compositors_see_mapping(struct driver_run *run, const struct mapping *mapping)
{
	if (run->kernel->initial_pid_namespace && compositor_is_known(mapping_name(mapping)))
		mark(presenter_of(run->model, mapping->pid, side_now(run->model)));
}

struct open_files {
	u32 pid;
	bool has_socket, has_usual_socket, has_card;
};

/* libwayland keeps a lock file open beside each socket that it serves. */
static int see_descriptor(void *context, const char *number)
{
	struct open_files *files = context;
	char path[PATH_MAX], target[PATH_MAX / 2];
	ssize_t length =
		readlink(files_path(path, sizeof(path), "/proc/%u/fd/%s", files->pid, number),
			 target, sizeof(target) - 1);
	ssize_t stem = length - (ssize_t)strlen(LOCK_ENDING);
	struct stat status;

	if (stem <= 0)
		return 0;
	target[length] = '\0';
	files->has_card |= !strncmp(target, "/dev/dri/card", 13);
	if (strcmp(target + stem, LOCK_ENDING) != 0)
		return 0;
	target[stem] = '\0';
	if (!stat(files_path(path, sizeof(path), "/proc/%u/root%s", files->pid, target), &status) &&
	    S_ISSOCK(status.st_mode)) {
		files->has_socket = true;
		files->has_usual_socket |= !!strstr(target, "/wayland-");
	}
	return 0;
}

void compositors_see_presenter(struct driver_run *run, u32 owner)
{
	const struct process *process = process_at(run->model, owner);
	struct open_files files = { process->live_pid };
	char comm[COMM_SIZE + 1] = "";

	memcpy(comm, process->comm, COMM_SIZE);
	if (run->kernel->initial_pid_namespace) {
		files_each(see_descriptor, &files, "/proc/%u/fd", files.pid);
		if (!*comm)
			files_read(comm, sizeof(comm), "/proc/%u/comm", files.pid);
	}
	if (compositor_is_known(comm) || files.has_usual_socket ||
	    (files.has_socket && files.has_card))
		mark(presenter_find(run->model, owner));
}
