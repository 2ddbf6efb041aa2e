// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The module: a platform device with three interrupts and a clock, bound to the real driver. */
#include "board.h"

#include <linux/clk-provider.h>
#include <linux/clkdev.h>
#include <linux/irq.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/pm_opp.h>

#include "mali.h"

#define DEVICE_NAME "fde60000.gpu"
#define MHZ 1000000UL

/* Without it the GPU has the nominal clock alone, and a job takes as long as it asks. */
static bool governed;
module_param(governed, bool, 0444);

struct mali mali = { .lock = __SPIN_LOCK_UNLOCKED(mali.lock), .mhz = NOMINAL_MHZ };
static struct platform_device *device;

void mali_timer_init(struct hrtimer *timer, enum hrtimer_restart (*fire)(struct hrtimer *))
{
#ifdef HAS_HRTIMER_SETUP
	hrtimer_setup(timer, fire, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_HARD);
	timer->function = fire;
#endif
}

const void *board_match_data(const struct device *dev)
{
	const struct of_device_id *id = dev->driver->of_match_table;

	while (id->compatible[0] && strcmp(id->compatible, "arm,mali-bifrost") != 0)
		id++;
	return id->data;
}

static void remove_clocks(void *dev)
{
	dev_pm_opp_remove_all_dynamic(dev);
}

int board_add_clocks(struct device *dev)
{
	int error = devm_add_action(dev, remove_clocks, dev);

	for (unsigned int step = 0; step < (governed ? 3 : 1) && !error; step++)
		error = dev_pm_opp_add(dev, (NOMINAL_MHZ >> step) * MHZ, 0);
	return error;
}

struct io_pgtable_ops *board_alloc_page_tables(struct io_pgtable_cfg *config, void *cookie)
{
	struct io_pgtable *tables = io_pgtable_arm_mali_lpae_init_fns.alloc(config, cookie);

	if (!tables)
		return NULL;
	tables->fmt = ARM_MALI_LPAE;
	tables->cookie = cookie;
	tables->cfg = *config;
	return &tables->ops;
}

void board_free_page_tables(struct io_pgtable_ops *ops)
{
	io_pgtable_arm_mali_lpae_init_fns.free(io_pgtable_ops_to_pgtable(ops));
}

static unsigned long clock_rate(struct clk_hw *clock, unsigned long parent_rate)
{
	return mali.mhz * MHZ;
}

static int clock_accept(struct clk_hw *clock, struct clk_rate_request *request)
{
	return 0;
}

static int clock_set(struct clk_hw *clock, unsigned long rate, unsigned long parent_rate)
{
	spin_lock_irq(&mali.lock);
	counters_advance();
	mali.mhz = rate / MHZ;
	spin_unlock_irq(&mali.lock);
	truth_note("clock", "set", ktime_get_ns(), mali.mhz);
	return 0;
}

static const struct clk_ops clock_ops = {
	.recalc_rate = clock_rate,
	.determine_rate = clock_accept,
	.set_rate = clock_set,
};
static struct clk_hw clock = { .init = CLK_HW_INIT_NO_PARENT("mali-model", &clock_ops, 0) };
static struct clk_lookup *clock_lookup;

static int add_device(void)
{
	static const char *const names[LINES] = { "gpu", "job", "mmu" };
	struct resource irqs[LINES];
	/* With no owner, or the driver would hold its own module. */
	int first = __irq_alloc_descs(-1, 1, LINES, NUMA_NO_NODE, NULL, NULL);

	if (first < 0)
		return first;
	mali.first_irq = first;
	for (unsigned int line = 0; line < LINES; line++) {
		irq_set_chip_and_handler(first + line, &dummy_irq_chip, handle_simple_irq);
		irq_clear_status_flags(first + line, IRQ_NOREQUEST);
		irqs[line] = (struct resource)DEFINE_RES_IRQ_NAMED(first + line, names[line]);
	}
	device = platform_device_register_simple(DEVICE_NAME, PLATFORM_DEVID_NONE, irqs, LINES);
	if (IS_ERR(device))
		irq_free_descs(first, LINES);
	return PTR_ERR_OR_ZERO(device);
}

static void remove_device(void)
{
	slots_exit();
	registers_exit();
	platform_device_unregister(device);
	irq_free_descs(mali.first_irq, LINES);
}

static int __init board_init(void)
{
	static const struct platform_device_id ids[] = { { DEVICE_NAME }, {} };
	int error = truth_init();

	if (error)
		return error;
	registers_init();
	slots_init();
	truth_note("clock", "set", ktime_get_ns(), mali.mhz);
	error = clk_hw_register(NULL, &clock);
	if (error)
		goto undo_truth;
	clock_lookup = clkdev_hw_create(&clock, NULL, DEVICE_NAME);
	error = clock_lookup ? add_device() : -ENOMEM;
	if (error)
		goto undo_clock;
	board_driver->id_table = ids;
	error = platform_driver_register(board_driver);
	if (!error)
		return 0;
	remove_device();
undo_clock:
	if (clock_lookup)
		clkdev_drop(clock_lookup);
	clk_hw_unregister(&clock);
undo_truth:
	truth_exit();
	return error;
}

static void __exit board_exit(void)
{
	platform_driver_unregister(board_driver);
	remove_device();
	clkdev_drop(clock_lookup);
	clk_hw_unregister(&clock);
	truth_exit();
	/* Fences are freed a grace period later, and point at the driver's operations. */
	rcu_barrier();
}

module_init(board_init);
module_exit(board_exit);
