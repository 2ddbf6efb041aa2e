/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The BPF maps that every program shares: the model's tables, and the ring of records. */
#pragma once

#include "ledger/tables.h"

struct shared_maps {
	struct tables tables;
	int store_fd;
	int histograms_fd;
	int flight_fd;
	int numbers_fd;
	int records_fd;
	int queue_fds[TABLE_COUNT];
};

/* Freed by tables.ops->destroy. Returns the kernel's error, silently. */
int shared_maps_create(size_t ring_bytes, bool flight, struct shared_maps **maps);

/* The descriptor that stands in for an object's map of this name, or -1. */
int shared_maps_fd(const struct shared_maps *maps, const char *name);

/* An array that is mapped into this process too. Returns its descriptor. */
int mapped_array_create(const char *name, size_t value_size, u32 count, void **memory);
void mapped_array_destroy(int fd, void *memory, size_t size);

/* The memory that the kernel holds for a map. */
u64 map_bytes(int fd);
u64 shared_maps_bytes(const struct shared_maps *maps);
