// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Surveys the running kernel: its tracefs, and what BPF programs can lean on. */
#include "kernel/kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/files.h"
#include "util/text.h"

static int copy_first_name(void *out, const char *name)
{
	text_copy(out, sizeof(((struct kernel_gpu *)NULL)->devfreq), name);
	return 1;
}

bool kernel_find_devfreq(struct kernel_gpu *gpu, const char *device)
{
	char governor[32];

	if (files_each(copy_first_name, gpu->devfreq, "%s/devfreq", device) <= 0)
		return false;
	files_read(governor, sizeof(governor), "/sys/class/devfreq/%s/governor", gpu->devfreq);
	gpu->devfreq_is_cap = !strcmp(governor, CAPPING_GOVERNOR);
	return true;
}

bool kernel_is_pixel(const struct kernel *kernel)
{
	return kernel_has_event(kernel, "mali", "gpu_power_state");
}

u64 kernel_gpu_hertz(const struct kernel *kernel, const struct kernel_gpu *gpu)
{
	/* cur_freq calls into the driver, which may have to ask hardware that is powered down. */
	static const char *const names[] = { "target_freq", "cur_freq" };
	char text[32];

	/* MediaTek's spelling. It holds an index, and then kilohertz. */
	if (gpu->devfreq_is_cap) {
		files_read(text, sizeof(text), "/sys/kernel/ged/hal/current_freqency");
		return strtoull(text + strcspn(text, " "), NULL, 10) * 1000;
	}
	for (size_t i = 0; gpu->devfreq[0] && i < ARRAY_SIZE(names); i++)
		if (files_read(text, sizeof(text), "/sys/class/devfreq/%s/%s", gpu->devfreq,
			       names[i]) > 0)
			return strtoull(text, NULL, 10);
	if (files_read(text, sizeof(text), "/sys/class/kgsl/%s/gpuclk", gpu->name) > 0)
		return strtoull(text, NULL, 10);
	if (files_read(text, sizeof(text), "%s/cur_freq", gpu->device) > 0 &&
	    kernel_is_pixel(kernel))
		return strtoull(text, NULL, 10) * 1000;
	return 0;
}

struct kernel_gpu *kernel_add_gpu(struct kernel *kernel, const char *class, const char *name,
				  const char *driver)
{
	struct kernel_gpu *gpu = &kernel->gpus[kernel->gpu_count];

	if (kernel->gpu_count == MAX_GPUS - 1)
		return NULL;
	kernel->gpu_count++;
	*gpu = (struct kernel_gpu){ 0 };
	text_copy(gpu->name, sizeof(gpu->name), name);
	text_copy(gpu->driver, sizeof(gpu->driver), driver);
	snprintf(gpu->device, sizeof(gpu->device), "/sys/class/%s/%s/device", class, name);
	files_link_name(gpu->device_name, sizeof(gpu->device_name), "%s", gpu->device);
	kernel_find_devfreq(gpu, gpu->device);
	return gpu;
}

static void find_tracefs(struct kernel *kernel)
{
	static const char *const places[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	char filesystems[2048];
	bool denied = false;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (files_exist("%s/events/header_page", places[i])) {
			files_path(kernel->tracefs, sizeof(kernel->tracefs), "%s", places[i]);
			kernel->tracefs_place = places[i];
			kernel->no_tracefs = (struct source){ 0 };
			return;
		}
		denied |= errno == EACCES || errno == EPERM;
	}
	kernel->tracefs[0] = '\0';
	kernel->tracefs_place = NULL;
	files_read(filesystems, sizeof(filesystems), "/proc/filesystems");
	if (denied)
		kernel_explain_denial(kernel, ACCESS_TRACEFS_READ, &kernel->no_tracefs);
	else if (strstr(filesystems, "tracefs"))
		source_explain(&kernel->no_tracefs, "no-tracefs",
			       "mount -t tracefs nodev /sys/kernel/tracing",
			       "tracefs is not mounted");
	else
		source_explain(
			&kernel->no_tracefs, "no-tracefs",
			"build the kernel with CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS; before "
			"Linux 4.1, mount -t debugfs nodev /sys/kernel/debug",
			"this kernel has no tracefs");
}

static bool in_initial_pid_namespace(void)
{
	char link[64], self[16];

	/* The kernel gives the initial namespace this number. Kernels before 3.8 have no link. */
	if (!files_link_name(link, sizeof(link), "/proc/self/ns/pid"))
		return !strcmp(link, "pid:[4026531836]");
	/* No "self" means the /proc of another namespace, or none. */
	return !files_link_name(self, sizeof(self), "/proc/self");
}

/* The kernel counts every uevent, and a module or a device that comes or goes sends one. */
static u64 fingerprint(const struct kernel *kernel)
{
	char count[24];

	if (files_read(count, sizeof(count), "/sys/kernel/uevent_seqnum") <= 0)
		return kernel->fingerprint + 1;
	return strtoull(count, NULL, 10);
}

bool kernel_changed(const struct kernel *kernel)
{
	return fingerprint(kernel) != kernel->fingerprint;
}

void kernel_survey(struct kernel *kernel)
{
	struct utsname names = { 0 };

	kernel->fingerprint = fingerprint(kernel);
	uname(&names);
	text_copy(kernel->release, sizeof(kernel->release), names.release);
	text_copy(kernel->machine, sizeof(kernel->machine), names.machine);
	find_tracefs(kernel);
	kernel->gpu_count = 0;
	kernel->has_btf = files_exist("/sys/kernel/btf/vmlinux");
	kernel->has_kprobes = files_exist("/sys/bus/event_source/devices/kprobe/type");
	kernel->initial_pid_namespace = kernel->traces_nothing || in_initial_pid_namespace();
	kernel->simulated = files_match("gpusim*", "/sys/module");
}

bool kernel_has_event(const struct kernel *kernel, const char *system, const char *name)
{
	if (!kernel->tracefs_place)
		return kernel->tracepoint_exists &&
		       kernel->tracepoint_exists(kernel->tracepoint_context, name);
	if (!strchr(name, '*'))
		return files_exist("%s/events/%s/%s", kernel->tracefs_place, system, name);
	return files_match(name, "%s/events/%s", kernel->tracefs_place, system);
}

const struct kernel_gpu *kernel_find_gpu(const struct kernel *kernel, const char *driver)
{
	for (unsigned int i = 0; i < kernel->gpu_count; i++)
		if (!strcmp(kernel->gpus[i].driver, driver))
			return &kernel->gpus[i];
	return NULL;
}

static void describe_gpus(json_t *context, const struct kernel *kernel)
{
	const struct kernel_gpu *first = kernel->gpus;
	u64 hertz = kernel_gpu_hertz(kernel, first);
	json_t *all = json_object();
	char text[160];

	for (const struct kernel_gpu *gpu = first; gpu < first + kernel->gpu_count; gpu++) {
		snprintf(text, sizeof(text), "%s%s%s", gpu->driver, gpu->model[0] ? ", " : "",
			 gpu->model);
		text_set_json(all, gpu->name, text);
	}
	json_object_set_new(context, "gpus", all);
	text_set_json(context, "driver", first->driver);
	text_set_json(context, "gpu", first->model[0] ? first->model : first->device_name);
	if (first->devfreq[0] &&
	    files_read(text, sizeof(text), "/sys/class/devfreq/%s/governor", first->devfreq) > 0)
		text_set_json(context, "governor", text);
	if (hertz)
		json_object_set_new(context, "frequency_hertz", json_integer((json_int_t)hertz));
}

json_t *kernel_context(const struct kernel *kernel)
{
	json_t *context = json_object();
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	text_set_json(context, "kernel", kernel->release);
	text_set_json(context, "machine", kernel->machine);
	text_set_json(context, "host", host);
	if (kernel->gpu_count)
		describe_gpus(context, kernel);
	if (kernel->simulated)
		json_object_set_new(context, "simulated", json_true());
	return context;
}
