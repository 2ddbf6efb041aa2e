/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Stands in for the private header from which the page tables get memory, from Linux 6.10 on. */
#include <linux/mm.h>

static inline void *board_table_pages(gfp_t flags, unsigned int order)
{
	return (void *)__get_free_pages(flags | __GFP_ZERO | __GFP_COMP, order);
}

#define iommu_alloc_pages_node(node, flags, order) board_table_pages(flags, order)
#define iommu_alloc_pages_node_sz(node, flags, size) board_table_pages(flags, get_order(size))
#define iommu_free_pages(address, ...) put_page(virt_to_page(address))
