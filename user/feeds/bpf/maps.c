// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/bpf/maps.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/flight.h"

/* A header of 48 bytes, and between one and two buckets of 16. */
#define HASH_ENTRY_OVERHEAD 72
#define HISTOGRAMS_SIZE (MAX_HISTOGRAMS * sizeof(struct histogram_cell))
#define FLIGHT_SIZE ((FLIGHT_SPANS + 1) * sizeof(struct span))
#define MAX_KEYS                                                                         \
	(MAX_NAMES + MAX_GPUS + MAX_ENGINES + MAX_DISPLAYS + MAX_PROCESSES + MAX_CELLS + \
	 MAX_HISTOGRAMS)

int mapped_array_create(const char *name, size_t value_size, u32 count, void **memory)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, name, sizeof(u32), (u32)value_size, count,
				&options);
	int error;

	if (fd < 0)
		return fd;
	*memory = mmap(NULL, value_size * count, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (*memory != MAP_FAILED) {
		/* A child that we start has no business with the kernel's tables. */
		madvise(*memory, value_size * count, MADV_DONTFORK);
		return fd;
	}
	error = -errno;
	*memory = NULL;
	close(fd);
	return error;
}

static void close_map(int fd)
{
	if (fd > 0)
		close(fd);
}

void mapped_array_destroy(int fd, void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
	close_map(fd);
}

static struct shared_maps *maps_of(struct tables *tables)
{
	return (struct shared_maps *)tables;
}

static u32 maps_find(struct tables *tables, u64 key)
{
	u32 number;

	return bpf_map_lookup_elem(maps_of(tables)->numbers_fd, &key, &number) ? 0 : number;
}

static int maps_publish(struct tables *tables, u64 key, u32 number)
{
	return bpf_map_update_elem(maps_of(tables)->numbers_fd, &key, &number, BPF_NOEXIST);
}

static void maps_unpublish(struct tables *tables, u64 key)
{
	bpf_map_delete_elem(maps_of(tables)->numbers_fd, &key);
}

static u32 maps_pop(struct tables *tables, enum table table)
{
	u32 number;

	return bpf_map_lookup_and_delete_elem(maps_of(tables)->queue_fds[table], NULL, &number) ?
		       0 :
		       number;
}

static void maps_push(struct tables *tables, enum table table, u32 number)
{
	bpf_map_update_elem(maps_of(tables)->queue_fds[table], NULL, &number, 0);
}

static void maps_destroy(struct tables *tables)
{
	struct shared_maps *maps = maps_of(tables);

	mapped_array_destroy(maps->store_fd, tables->store, sizeof(struct store));
	mapped_array_destroy(maps->histograms_fd, tables->histograms, HISTOGRAMS_SIZE);
	mapped_array_destroy(maps->flight_fd, tables->flight, FLIGHT_SIZE);
	close_map(maps->numbers_fd);
	close_map(maps->records_fd);
	for (int table = 0; table < TABLE_COUNT; table++)
		close_map(maps->queue_fds[table]);
	free(maps);
}

/* As kernel/side.h names them. */
static const char *const queue_names[TABLE_COUNT] = {
#define X(table, name) [table] = #name,
	FREE_QUEUES(X)
#undef X
};

static int create_all(struct shared_maps *maps, size_t ring_bytes, bool flight)
{
	/* This one first: it is the newest kind of map, so an old kernel fails here. */
	maps->records_fd =
		bpf_map_create(BPF_MAP_TYPE_RINGBUF, "gputop_records", 0, 0, (u32)ring_bytes, NULL);
	if (maps->records_fd < 0)
		return maps->records_fd;
	maps->store_fd = mapped_array_create("gputop_store", sizeof(struct store), 1,
					     (void **)&maps->tables.store);
	if (maps->store_fd < 0)
		return maps->store_fd;
	maps->histograms_fd =
		mapped_array_create("gputop_hists", sizeof(struct histogram_cell), MAX_HISTOGRAMS,
				    (void **)&maps->tables.histograms);
	if (maps->histograms_fd < 0)
		return maps->histograms_fd;
	maps->flight_fd =
		flight ? mapped_array_create("gputop_flight", sizeof(struct span), FLIGHT_SPANS + 1,
					     (void **)&maps->tables.flight) :
			 bpf_map_create(BPF_MAP_TYPE_ARRAY, "gputop_flight", sizeof(u32),
					sizeof(struct span), 1, NULL);
	if (maps->flight_fd < 0)
		return maps->flight_fd;
	for (enum table table = TABLE_NAMES; table < TABLE_COUNT; table++) {
		maps->queue_fds[table] = bpf_map_create(BPF_MAP_TYPE_QUEUE, "gputop_free", 0,
							sizeof(u32), table_range(table).end, NULL);
		if (maps->queue_fds[table] < 0)
			return maps->queue_fds[table];
	}
	maps->numbers_fd = bpf_map_create(BPF_MAP_TYPE_HASH, "gputop_numbers", sizeof(u64),
					  sizeof(u32), MAX_KEYS, NULL);
	return maps->numbers_fd < 0 ? maps->numbers_fd : 0;
}

int shared_maps_create(size_t ring_bytes, bool flight, struct shared_maps **maps)
{
	static const struct tables_ops ops = { maps_find, maps_publish, maps_unpublish,
					       maps_pop,  maps_push,	maps_destroy };
	struct shared_maps *made = calloc(1, sizeof(*made));
	int error;

	if (!made)
		return -ENOMEM;
	made->tables = (struct tables){ &ops, .in_kernel = true };
	error = create_all(made, ring_bytes, flight);
	if (error) {
		maps_destroy(&made->tables);
		return error;
	}
	tables_prepare(&made->tables);
	*maps = made;
	return 0;
}

int shared_maps_fd(const struct shared_maps *maps, const char *name)
{
	const char *dot = strchr(name, '.');

	for (enum table table = TABLE_NAMES; table < TABLE_COUNT; table++)
		if (!strcmp(name, queue_names[table]))
			return maps->queue_fds[table];
	if (dot && !strcmp(dot, ".bss"))
		return maps->store_fd;
	if (!strcmp(name, "histograms"))
		return maps->histograms_fd;
	if (!strcmp(name, "flight"))
		return maps->flight_fd;
	if (!strcmp(name, "numbers"))
		return maps->numbers_fd;
	return strcmp(name, "records") ? -1 : maps->records_fd;
}

u64 map_bytes(int fd)
{
	struct bpf_map_info info = { 0 };
	u32 size = sizeof(info);
	u64 entry;

	if (bpf_obj_get_info_by_fd(fd, &info, &size))
		return 0;
	/* The kernel's own figure leaves out a hash table's headers and buckets before Linux 6.4. */
	entry = info.type == BPF_MAP_TYPE_RINGBUF ? 1 : info.value_size;
	if (info.type == BPF_MAP_TYPE_HASH || info.type == BPF_MAP_TYPE_LRU_HASH)
		entry = HASH_ENTRY_OVERHEAD + (info.key_size + 7) / 8 * 8 + (entry + 7) / 8 * 8;
	return entry * info.max_entries;
}

u64 shared_maps_bytes(const struct shared_maps *maps)
{
	u64 bytes = map_bytes(maps->store_fd) + map_bytes(maps->histograms_fd) +
		    map_bytes(maps->numbers_fd) + map_bytes(maps->records_fd) +
		    map_bytes(maps->flight_fd);

	for (enum table table = TABLE_NAMES; table < TABLE_COUNT; table++)
		bytes += map_bytes(maps->queue_fds[table]);
	return bytes;
}
