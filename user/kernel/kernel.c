// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Surveys the running kernel: its tracefs, its GPUs, and what BPF programs can lean on. */
#include "kernel/kernel.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/files.h"
#include "util/text.h"

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool is_numbered(const char *name, const char *prefix)
{
	const char *rest = name + strlen(prefix);

	return starts_with(name, prefix) && !rest[strspn(rest, "0123456789")];
}

static int copy_first_name(void *out, const char *name)
{
	text_copy(out, sizeof(((struct kernel_gpu *)NULL)->devfreq), name);
	return 1;
}

static struct kernel_gpu *add_gpu(struct kernel *kernel, const char *class, const char *name,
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
	files_each(copy_first_name, gpu->devfreq, "%s/devfreq", gpu->device);
	return gpu;
}

/* "Mali-G610 4 cores r0p0 0xA867". The architecture is the id's top digit, and CSF starts at 10. */
static bool is_csf(const char *gpuinfo)
{
	const char *hex = strstr(gpuinfo, " 0x");
	unsigned long id = hex ? strtoul(hex + 1, NULL, 16) : 0;

	return (id > 0xffff ? id >> 24 : id >> 12) >= 10;
}

static int visit_misc(void *context, const char *name)
{
	/* Utgard's device has no number. */
	bool utgard = !strcmp(name, "mali") && !files_exist("/sys/class/misc/mali/device/gpuinfo");
	struct kernel_gpu *gpu;

	if (!is_numbered(name, "mali"))
		return 0;
	gpu = add_gpu(context, "misc", name, utgard ? "utgard" : "kbase");
	if (gpu && files_read(gpu->model, sizeof(gpu->model), "%s/gpuinfo", gpu->device) > 0)
		gpu->csf = is_csf(gpu->model);
	return 0;
}

static int visit_kgsl(void *context, const char *name)
{
	struct kernel_gpu *gpu =
		starts_with(name, "kgsl-3d") ? add_gpu(context, "kgsl", name, "kgsl") : NULL;

	if (gpu)
		files_read(gpu->model, sizeof(gpu->model), "/sys/class/kgsl/%s/gpu_model", name);
	return 0;
}

static int is_render_node(void *context, const char *name)
{
	return starts_with(name, "renderD");
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
	while (count && strcmp(name, names[count - 1]) != 0)
		count--;
	return count;
}

static int find_adreno_devfreq(void *gpu, const char *name)
{
	return files_each(copy_first_name, ((struct kernel_gpu *)gpu)->devfreq,
			  "/sys/bus/platform/drivers/adreno/%s/devfreq", name) > 0;
}

static void add_drm_gpu(struct kernel *kernel, const char *card, const char *driver)
{
	/* These have render nodes too, but are display controllers and an NPU. */
	static const char *const others[] = { "rockchip-drm", "exynos-drm", "mediatek-drm",
					      "RKNPU" };
	/* msm's card belongs to its display controller. The GPU is a device apart. */
	static const char *const msm[] = { "msm", "msm_dpu", "msm_mdp", "mdp4", "adreno" };
	struct kernel_gpu *gpu;

	if (is_among(driver, LIST(msm))) {
		gpu = add_gpu(kernel, "drm", card, "msm");
		if (gpu && !gpu->devfreq[0])
			files_each(find_adreno_devfreq, gpu, "/sys/bus/platform/drivers/adreno");
	} else if (!is_among(driver, LIST(others))) {
		add_gpu(kernel, "drm", card, driver);
	}
}

static int visit_drm(void *context, const char *name)
{
	struct kernel *kernel = context;
	char driver[NAME_SIZE];

	if (!starts_with(name, "card"))
		return 0;
	/* A connector is named after its card, as in card0-HDMI-A-1. */
	if (!is_numbered(name, "card"))
		kernel->has_display = true;
	else if (files_each(is_render_node, NULL, "/sys/class/drm/%s/device/drm", name) > 0 &&
		 !files_link_name(driver, sizeof(driver), "/sys/class/drm/%s/device/driver", name))
		add_drm_gpu(kernel, name, driver);
	return 0;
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

static int is_simulator(void *context, const char *name)
{
	return starts_with(name, "gpusim");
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
	kernel->has_display = false;
	files_each(visit_misc, kernel, "/sys/class/misc");
	files_each(visit_kgsl, kernel, "/sys/class/kgsl");
	files_each(visit_drm, kernel, "/sys/class/drm");
	kernel->has_btf = files_exist("/sys/kernel/btf/vmlinux");
	kernel->has_kprobes = files_exist("/sys/bus/event_source/devices/kprobe/type");
	kernel->initial_pid_namespace = in_initial_pid_namespace();
	kernel->simulated = files_each(is_simulator, NULL, "/sys/module") > 0;
}

static int fits_pattern(void *pattern, const char *name)
{
	return !fnmatch(pattern, name, 0);
}

bool kernel_has_event(const struct kernel *kernel, const char *system, const char *name)
{
	if (!kernel->tracefs_place)
		return kernel->tracepoint_exists &&
		       kernel->tracepoint_exists(kernel->tracepoint_context, name);
	if (!strchr(name, '*'))
		return files_exist("%s/events/%s/%s", kernel->tracefs_place, system, name);
	return files_each(fits_pattern, (void *)name, "%s/events/%s", kernel->tracefs_place,
			  system) > 0;
}

const struct kernel_gpu *kernel_find_gpu(const struct kernel *kernel, const char *driver)
{
	for (unsigned int i = 0; i < kernel->gpu_count; i++)
		if (!strcmp(kernel->gpus[i].driver, driver))
			return &kernel->gpus[i];
	return NULL;
}

static void set_text(json_t *object, const char *key, const char *text)
{
	char valid[256];

	text_to_utf8(valid, sizeof(valid), text, strlen(text));
	if (*valid)
		json_object_set_new(object, key, json_string(valid));
}

static void describe_gpus(json_t *context, const struct kernel *kernel)
{
	const struct kernel_gpu *first = kernel->gpus;
	json_t *all = json_object();
	char text[160];

	for (const struct kernel_gpu *gpu = first; gpu < first + kernel->gpu_count; gpu++) {
		snprintf(text, sizeof(text), "%s%s%s", gpu->driver, gpu->model[0] ? ", " : "",
			 gpu->model);
		set_text(all, gpu->name, text);
	}
	json_object_set_new(context, "gpus", all);
	set_text(context, "driver", first->driver);
	set_text(context, "gpu", first->model[0] ? first->model : first->device_name);
	if (!first->devfreq[0])
		return;
	files_read(text, sizeof(text), "/sys/class/devfreq/%s/governor", first->devfreq);
	set_text(context, "governor", text);
	if (files_read(text, sizeof(text), "/sys/class/devfreq/%s/cur_freq", first->devfreq) > 0)
		json_object_set_new(context, "frequency_hertz",
				    json_integer(strtoll(text, NULL, 10)));
}

json_t *kernel_context(const struct kernel *kernel)
{
	json_t *context = json_object();
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	set_text(context, "kernel", kernel->release);
	set_text(context, "machine", kernel->machine);
	set_text(context, "host", host);
	if (kernel->gpu_count)
		describe_gpus(context, kernel);
	if (kernel->simulated)
		json_object_set_new(context, "simulated", json_true());
	return context;
}
