// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* A thermal zone and a cooling device for the first simulated GPU, under the kernel's own governor. */
#include <linux/module.h>
#include <linux/thermal.h>
#include <linux/version.h>

#define TRIP 85000
#define POLL_MS 50

static int millidegrees = 52000;
module_param(millidegrees, int, 0644);

static struct thermal_cooling_device *cooler;
static struct thermal_zone_device *zone;
static unsigned long cooling;

static int get_max_state(struct thermal_cooling_device *device, unsigned long *state)
{
	*state = 1;
	return 0;
}

static int get_state(struct thermal_cooling_device *device, unsigned long *state)
{
	*state = cooling;
	return 0;
}

static int set_state(struct thermal_cooling_device *device, unsigned long state)
{
	cooling = state;
	return 0;
}

static const struct thermal_cooling_device_ops cooler_ops = {
	.get_max_state = get_max_state,
	.get_cur_state = get_state,
	.set_cur_state = set_state,
};

static int get_temperature(struct thermal_zone_device *device, int *temperature)
{
	*temperature = millidegrees;
	return 0;
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
static bool should_bind(struct thermal_zone_device *device, const struct thermal_trip *trip,
			struct thermal_cooling_device *candidate, struct cooling_spec *spec)
{
	return candidate == cooler;
}

static struct thermal_zone_device *register_zone(void)
{
	static const struct thermal_trip trip = { .temperature = TRIP,
						  .type = THERMAL_TRIP_PASSIVE };
	static const struct thermal_zone_device_ops ops = { .get_temp = get_temperature,
							    .should_bind = should_bind };

	return thermal_zone_device_register_with_trips("gpu-thermal", &trip, 1, NULL, &ops, NULL,
						       POLL_MS, POLL_MS);
}
#else
static int bind(struct thermal_zone_device *device, struct thermal_cooling_device *candidate)
{
	return candidate != cooler ?
		       0 :
		       thermal_zone_bind_cooling_device(device, 0, cooler, THERMAL_NO_LIMIT,
							THERMAL_NO_LIMIT, THERMAL_WEIGHT_DEFAULT);
}

static int unbind(struct thermal_zone_device *device, struct thermal_cooling_device *candidate)
{
	return candidate != cooler ? 0 : thermal_zone_unbind_cooling_device(device, 0, cooler);
}

static int get_trip_type(struct thermal_zone_device *device, int trip, enum thermal_trip_type *type)
{
	*type = THERMAL_TRIP_PASSIVE;
	return 0;
}

static int get_trip(struct thermal_zone_device *device, int trip, int *temperature)
{
	*temperature = TRIP;
	return 0;
}

static struct thermal_zone_device *register_zone(void)
{
	static struct thermal_zone_device_ops ops = { .bind = bind,
						      .unbind = unbind,
						      .get_temp = get_temperature,
						      .get_trip_type = get_trip_type,
						      .get_trip_temp = get_trip };

	return thermal_zone_device_register("gpu-thermal", 1, 0, NULL, &ops, NULL, POLL_MS,
					    POLL_MS);
}
#endif

static int __init thermal_init(void)
{
	cooler = thermal_cooling_device_register("devfreq-mali.0", NULL, &cooler_ops);
	if (IS_ERR(cooler))
		return PTR_ERR(cooler);
	zone = register_zone();
	if (IS_ERR(zone)) {
		thermal_cooling_device_unregister(cooler);
		return PTR_ERR(zone);
	}
	thermal_zone_device_enable(zone);
	return 0;
}

static void __exit thermal_exit(void)
{
	thermal_zone_device_unregister(zone);
	thermal_cooling_device_unregister(cooler);
}

module_init(thermal_init);
module_exit(thermal_exit);
MODULE_DESCRIPTION("A simulated GPU's thermal zone, for testing gpu-top");
MODULE_LICENSE("Dual BSD/GPL");
