// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The module: a platform device under runtime PM, its DRM device, and the files' usage text. */
#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>
#include <linux/delay.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "schedsim.h"

#define NODE_LINK "gpusim-node"

static char *driver;
module_param(driver, charp, 0444);

static unsigned int context_kib = 4096;
module_param(context_kib, uint, 0644);

static unsigned int power_up_us;
module_param(power_up_us, uint, 0644);

static unsigned int idle_ms = 50;
module_param(idle_ms, uint, 0444);

struct gpu gpu = { .mhz = NOMINAL_MHZ };
static struct drm_device *drm;

static void change_memory(struct context *context, u64 bytes)
{
	static atomic64_t total;
	u64 total_bytes = atomic64_add_return(bytes - context->bytes, &total);

	context->bytes = bytes;
	if (gpu.shape->memory_changed)
		gpu.shape->memory_changed(context->pid, bytes, total_bytes);
}

static int context_open(struct drm_device *device, struct drm_file *file)
{
	struct context *context = kzalloc(sizeof(*context), GFP_KERNEL);
	static atomic_t ids;
	int error;

	if (!context)
		return -ENOMEM;
	context->id = atomic_inc_return(&ids);
	context->pid = current->tgid;
	get_task_comm(context->comm, current->group_leader);
	error = jobs_open(context);
	if (error) {
		kfree(context);
		return error;
	}
	file->driver_priv = context;
	change_memory(context, (u64)context_kib << 10);
	return 0;
}

static void context_close(struct drm_device *device, struct drm_file *file)
{
	jobs_close(file->driver_priv);
	change_memory(file->driver_priv, 0);
	kfree(file->driver_priv);
}

static struct context *context_of(struct file *file)
{
	return ((struct drm_file *)file->private_data)->driver_priv;
}

static long context_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	if (command == GPUSIM_SUBMIT)
		return jobs_submit(context_of(file), (void __user *)argument);
	if (command == GPUSIM_WAIT)
		return jobs_wait(context_of(file), argument);
	return drm_ioctl(file, command, argument);
}

static void context_show(struct seq_file *out, struct file *file)
{
	const struct shape *shape = gpu.shape;
	struct context *context = context_of(file);
	u64 busy_ns = 0;
	int slot;

	if (!shape->has_fdinfo)
		return;
	seq_printf(out, "drm-driver:\t%s\ndrm-client-id:\t%u\n", shape->name, context->id);
	/* A slot with no name of its own counts under the one before it. */
	for (slot = GPUSIM_SLOTS - 1; slot >= 0; slot--) {
		busy_ns += atomic64_read(&context->busy_ns[slot]);
		if (!shape->engines[slot])
			continue;
		if (!shape->profiling_bit || gpu.profiling & shape->profiling_bit)
			seq_printf(out, "drm-engine-%s:\t%llu ns\n", shape->engines[slot], busy_ns);
		seq_printf(out, "drm-maxfreq-%s:\t%u000000 Hz\n", shape->engines[slot],
			   NOMINAL_MHZ);
		busy_ns = 0;
	}
	seq_printf(out, "drm-total-memory:\t%llu KiB\ndrm-shared-memory:\t0\n",
		   context->bytes >> 10);
	seq_printf(out, "drm-resident-memory:\t%llu KiB\n", context->bytes >> 10);
}

static const struct file_operations file_ops = {
	.owner = THIS_MODULE,
	.open = drm_open,
	.release = drm_release,
	.unlocked_ioctl = context_ioctl,
	.show_fdinfo = context_show,
#ifdef FOP_UNSIGNED_OFFSET
	.fop_flags = FOP_UNSIGNED_OFFSET,
#endif
};

static struct drm_driver drm_driver = {
	.driver_features = DRIVER_RENDER,
	.open = context_open,
	.postclose = context_close,
	.fops = &file_ops,
	.desc = "simulated GPU",
#ifdef HAS_DRIVER_DATE
	.date = "0",
#endif
};

static ssize_t profiling_show(struct device *dev, struct device_attribute *attribute, char *out)
{
	return sprintf(out, "%u\n", gpu.profiling);
}

static ssize_t profiling_store(struct device *dev, struct device_attribute *attribute,
			       const char *text, size_t length)
{
	return kstrtouint(text, 0, &gpu.profiling) ?: length;
}

static DEVICE_ATTR_RW(profiling);

static int set_power(bool on)
{
	u64 since_ns = ktime_get_ns();

	if (on && power_up_us)
		usleep_range(power_up_us, power_up_us);
	truth_note("power", on ? "on" : "off", since_ns, 0);
	if (gpu.shape->power_changed)
		gpu.shape->power_changed(on);
	return 0;
}

static int gpu_resume(struct device *dev)
{
	return set_power(true);
}

static int gpu_suspend(struct device *dev)
{
	return set_power(false);
}

static const struct dev_pm_ops power_ops = { SET_RUNTIME_PM_OPS(gpu_suspend, gpu_resume, NULL) };

/* It binds by its table of ids, since it bears the name of the driver that it plays. */
static struct bound_device {
	struct platform_device_id ids[2];
	struct platform_driver driver;
	struct platform_device *device;
} core = { { { "fb000000.gpu" } }, { .driver.pm = &power_ops } },
  display = { { { "ae01000.dpu" } } };

static int bind_device(struct bound_device *bound, const char *driver_name)
{
	int error;

	bound->driver.id_table = bound->ids;
	bound->driver.driver.name = driver_name;
	error = platform_driver_register(&bound->driver);
	if (error)
		return error;
	bound->device =
		platform_device_register_simple(bound->ids[0].name, PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(bound->device))
		platform_driver_unregister(&bound->driver);
	return PTR_ERR_OR_ZERO(bound->device);
}

static void unbind_device(struct bound_device *bound)
{
	platform_device_unregister(bound->device);
	platform_driver_unregister(&bound->driver);
}

static int add_platform(void)
{
	int error = bind_device(&core, gpu.shape->gpu_driver ?: gpu.shape->name);

	if (error)
		return error;
	error = gpu.shape->card_driver ? bind_device(&display, gpu.shape->card_driver) : 0;
	if (error) {
		unbind_device(&core);
		return error;
	}
	gpu.dev = &core.device->dev;
	gpu.card_dev = display.device ? &display.device->dev : gpu.dev;
	pm_runtime_set_autosuspend_delay(gpu.dev, idle_ms);
	pm_runtime_use_autosuspend(gpu.dev);
	pm_runtime_enable(gpu.dev);
	return 0;
}

static void remove_platform(void)
{
	pm_runtime_disable(gpu.dev);
	if (display.device)
		unbind_device(&display);
	unbind_device(&core);
}

static int add_drm(void)
{
	int error = gpu.shape->profiling_bit ? device_create_file(gpu.dev, &dev_attr_profiling) : 0;
	char node[32];

	if (error)
		return error;
	drm_driver.name = (char *)gpu.shape->name;
	drm = drm_dev_alloc(&drm_driver, gpu.card_dev);
	if (IS_ERR(drm))
		return PTR_ERR(drm);
	error = drm_dev_register(drm, 0);
	if (error) {
		drm_dev_put(drm);
		return error;
	}
	/* The way in for clients, which must never open a real GPU's node. */
	snprintf(node, sizeof(node), "/dev/dri/%s", dev_name(drm->render->kdev));
	proc_symlink(NODE_LINK, NULL, node);
	return 0;
}

static int __init schedsim_init(void)
{
	int error;

	gpu.shape = shape_find(driver);
	if (!gpu.shape)
		return -EINVAL;
	hardware_init();
	error = truth_init();
	if (error)
		return error;
	error = add_platform();
	if (error)
		goto undo_truth;
	error = clock_init();
	if (error)
		goto undo_platform;
	error = jobs_init();
	if (error)
		goto undo_clock;
	error = add_drm();
	if (!error)
		return 0;
	jobs_exit();
undo_clock:
	clock_exit();
undo_platform:
	remove_platform();
undo_truth:
	truth_exit();
	return error;
}

static void __exit schedsim_exit(void)
{
	remove_proc_entry(NODE_LINK, NULL);
	drm_dev_unregister(drm);
	drm_dev_put(drm);
	jobs_exit();
	hardware_exit();
	clock_exit();
	remove_platform();
	truth_exit();
	/* Fences are freed a grace period later, and point at our operations. */
	rcu_barrier();
}

module_init(schedsim_init);
module_exit(schedsim_exit);
MODULE_DESCRIPTION("A simulated GPU under the DRM scheduler, for gpu-top's tests");
MODULE_SOFTDEP("pre: governor_simpleondemand");
MODULE_LICENSE("Dual BSD/GPL");
