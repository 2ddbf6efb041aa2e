// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The GPU's devfreq device, and a memory controller's beside it that gpu-top must leave out. */
#include <linux/devfreq.h>
#include <linux/moduleparam.h>
#include <linux/platform_device.h>
#include <linux/pm_opp.h>

#include "schedsim.h"

#define MHZ 1000000UL

/* Without it the GPU has the nominal clock alone, and a job takes as long as it asks. */
static bool governed;
module_param(governed, bool, 0444);

static unsigned int governor_ms = 50;
module_param(governor_ms, uint, 0444);

static struct platform_device *memory;
static struct devfreq *devfreqs[2];

static int set_clock(struct device *dev, unsigned long *hertz, u32 flags)
{
	struct dev_pm_opp *opp = devfreq_recommended_opp(dev, hertz, flags);

	if (IS_ERR(opp))
		return PTR_ERR(opp);
	dev_pm_opp_put(opp);
	if (dev != gpu.dev || *hertz / MHZ == gpu.mhz)
		return 0;
	WRITE_ONCE(gpu.mhz, *hertz / MHZ);
	truth_note("clock", "set", ktime_get_ns(), gpu.mhz);
	if (gpu.shape->clock_changed)
		gpu.shape->clock_changed(*hertz);
	return 0;
}

static int gpu_load(struct device *dev, struct devfreq_dev_status *status)
{
	static u64 last_ns, last_busy_ns;
	u64 now_ns = ktime_get_ns(), busy_ns = hardware_busy_ns();

	status->total_time = div_u64(now_ns - last_ns, NSEC_PER_USEC);
	status->busy_time = div_u64(busy_ns - last_busy_ns, NSEC_PER_USEC);
	status->current_frequency = gpu.mhz * MHZ;
	last_ns = now_ns;
	last_busy_ns = busy_ns;
	return 0;
}

/* Full and idle by turns, so that its clock never rests. */
static int memory_load(struct device *dev, struct devfreq_dev_status *status)
{
	status->total_time = 100;
	status->busy_time = status->busy_time ? 0 : 100;
	status->current_frequency = 528 * MHZ;
	return 0;
}

static struct devfreq_dev_profile profiles[] = {
	{ .target = set_clock, .get_dev_status = gpu_load },
	{ .target = set_clock, .get_dev_status = memory_load },
};

static int add_device(unsigned int number, struct device *dev, unsigned int mhz, unsigned int steps)
{
	struct devfreq_dev_profile *profile = &profiles[number];
	struct devfreq *added;
	int error = 0;

	profile->initial_freq = mhz * MHZ;
	profile->polling_ms = governor_ms;
	profile->timer = DEVFREQ_TIMER_DELAYED;
	while (steps-- && !error)
		error = dev_pm_opp_add(dev, (mhz >> steps) * MHZ, 0);
	if (error)
		return error;
	added = devfreq_add_device(dev, profile, DEVFREQ_GOV_SIMPLE_ONDEMAND, NULL);
	if (IS_ERR(added))
		return PTR_ERR(added);
	devfreqs[number] = added;
	return 0;
}

int clock_init(void)
{
	int error;

	truth_note("clock", "set", ktime_get_ns(), gpu.mhz);
	memory = platform_device_register_simple("dmc", PLATFORM_DEVID_NONE, NULL, 0);
	if (IS_ERR(memory))
		return PTR_ERR(memory);
	error = add_device(0, gpu.dev, NOMINAL_MHZ, governed ? 3 : 1) ?:
			add_device(1, &memory->dev, 2112, 3);
	if (error)
		clock_exit();
	return error;
}

void clock_exit(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(devfreqs); i++)
		if (devfreqs[i])
			devfreq_remove_device(devfreqs[i]);
	dev_pm_opp_remove_all_dynamic(gpu.dev);
	dev_pm_opp_remove_all_dynamic(&memory->dev);
	platform_device_unregister(memory);
}
