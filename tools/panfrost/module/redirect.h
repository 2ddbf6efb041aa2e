/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Comes before each of the driver's files, which stay unchanged, and sends it to the model. */
#include <linux/io.h>
#include <linux/iopoll.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_device.h>
#include <linux/pm_opp.h>
#include <linux/property.h>

#include "board.h"

#undef readl
#undef readl_relaxed
#undef writel
#undef writel_relaxed
#define readl board_read
#define readl_relaxed board_read
#define writel board_write
#define writel_relaxed board_write

#define devm_platform_ioremap_resource(device, index) board_registers()
#define of_device_get_match_data board_match_data
#define devm_pm_opp_of_add_table board_add_clocks

/* The kernel's table of formats has Mali's only on Arm. */
#define alloc_io_pgtable_ops(format, config, cookie) board_alloc_page_tables(config, cookie)
#define free_io_pgtable_ops board_free_page_tables

/* With write-combined buffers, freeing a heap that is partly grown panics an x86 kernel. */
#define device_get_dma_attr(dev) DEV_DMA_COHERENT

/* The board registers the driver, once there is a device. */
#undef module_platform_driver
#define module_platform_driver(driver) struct platform_driver *const board_driver = &(driver)
