/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the model gives the driver in place of a board with a device tree. */
#ifndef BOARD_H
#define BOARD_H

#include <linux/io-pgtable.h>
#include <linux/platform_device.h>

extern struct platform_driver *const board_driver;

void __iomem *board_registers(void);
u32 board_read(const volatile void __iomem *address);
void board_write(u32 value, volatile void __iomem *address);

const void *board_match_data(const struct device *dev);
int board_add_clocks(struct device *dev);

struct io_pgtable_ops *board_alloc_page_tables(struct io_pgtable_cfg *config, void *cookie);
void board_free_page_tables(struct io_pgtable_ops *ops);

#endif
