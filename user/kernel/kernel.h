/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the running kernel offers, found by reading only: tracefs, events, GPUs and BTF. */
#pragma once

#include <limits.h>

#include "model/store.h"
#include "snapshots/snapshot.h"

/* MediaTek's. It asks for the highest rate that is allowed, and another part sets the clock. */
#define CAPPING_GOVERNOR "dummy"

struct kernel_gpu {
	char name[NAME_SIZE];	/* its `gpu` label: mali0, kgsl-3d0, or a DRM card such as card0 */
	char driver[NAME_SIZE]; /* kbase, utgard, kgsl, or the DRM driver's own name */
	char device[128];	/* its device's folder under /sys */
	char device_name[64];	/* as dev_name() gives it, such as fb000000.gpu */
	char devfreq[64];	/* its name under /sys/class/devfreq, or empty */
	char model[96];		/* or empty */
	bool devfreq_is_cap;	/* its governor is CAPPING_GOVERNOR */
	bool csf;		/* a kbase GPU without job slots */
};

struct kernel {
	char release[72];
	char machine[72];
	char tracefs[PATH_MAX / 4]; /* its mount point; empty if it cannot be read */
	const char *tracefs_place;  /* the same for util/files.h, or NULL */
	struct source no_tracefs;   /* why not */
	struct kernel_gpu gpus[MAX_GPUS];
	unsigned int gpu_count;
	bool has_btf;
	bool has_kprobes;
	bool initial_pid_namespace; /* pids in events mean the same in /proc */
	bool traces_nothing; /* the poll feed serves, and its pids are those of our own /proc */
	bool simulated;	     /* the simulator's module is loaded */
	u64 fingerprint;
	/* Set by a feed that can tell without tracefs. */
	bool (*tracepoint_exists)(void *context, const char *name);
	void *tracepoint_context;
	bool typed_tasks; /* set by the BPF feed: see struct probe_config */
};

/* Fills, or refreshes, all but the feed's part and the devices: see drivers_survey(). */
void kernel_survey(struct kernel *kernel);

/* Lists /sys/class/CLASS/NAME as a GPU. NULL past the limit. */
struct kernel_gpu *kernel_add_gpu(struct kernel *kernel, const char *class, const char *name,
				  const char *driver);

/* Takes the devfreq device under a folder of /sys for the GPU's. false if there is none. */
bool kernel_find_devfreq(struct kernel_gpu *gpu, const char *device);

/* Google's kbase, which numbers the shaders' clock 1 and has no devfreq. */
bool kernel_is_pixel(const struct kernel *kernel);

/* The GPU's clock now, from sysfs. 0 if it cannot be read. */
u64 kernel_gpu_hertz(const struct kernel *kernel, const struct kernel_gpu *gpu);

/* A cheap look at whether a module or a device has come or gone since the survey. */
bool kernel_changed(const struct kernel *kernel);

/* `name` may end in *. */
bool kernel_has_event(const struct kernel *kernel, const char *system, const char *name);

/* The first GPU with this driver, or NULL. */
const struct kernel_gpu *kernel_find_gpu(const struct kernel *kernel, const char *driver);

/* kernel, machine, host, driver, gpu, governor, frequency_hertz and simulated, where known. */
json_t *kernel_context(const struct kernel *kernel);

enum kernel_access {
	ACCESS_BPF,
	ACCESS_PERF_EVENT, /* classic tracepoints and kprobes */
	ACCESS_TRACEFS_READ,
	ACCESS_TRACEFS_WRITE,
};

/* Explains EPERM or EACCES: names the capability, sysctl, lockdown or SELinux denial. */
void kernel_explain_denial(const struct kernel *kernel, enum kernel_access access,
			   struct source *source);

/* Lockdown also hides helpers and files, so it is the first suspect for any error. */
bool kernel_explain_lockdown(enum kernel_access access, struct source *source);
