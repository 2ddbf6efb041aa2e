// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the interfaces share: the device, the family, and the hardware's own layout of a dump. */
#include "drivers/counters/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/files.h"

#define BLOCK_LENGTH ((size_t)64)
/* In the grouped layout, each group of cores has these blocks. */
enum {
	GROUP_CORES = 4,
	GROUP_TILER = 4,
	GROUP_MEMORY,
	GROUP_FRONT_END = 7,
	GROUP_BLOCKS
};

int reader_call(int fd, unsigned long request, const void *argument)
{
	int result = ioctl(fd, request, argument);

	return result < 0 ? -errno : result;
}

int reader_open_device(const char *node, struct source *why)
{
	char path[PATH_MAX];
	int fd = open(files_path(path, sizeof(path), "/dev/%s", node), O_RDWR | O_CLOEXEC);
	int error = errno;

	if (fd >= 0)
		return fd;
	source_explain(why, "no-device",
		       error == ENOENT ? "let the device into this container or service" :
					 "join the group that owns it, or run as root",
		       "cannot open /dev/%s: %s", node, strerror(error));
	return -error;
}

int reader_map(struct reader *reader, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE, reader->fd, 0);

	if (memory == MAP_FAILED)
		return -errno;
	reader->memory = memory;
	reader->memory_size = size;
	return 0;
}

void reader_close(struct reader *reader)
{
	if (reader->memory)
		munmap(reader->memory, reader->memory_size);
	if (reader->ops)
		close(reader->fd);
	reader->memory = NULL;
	reader->ops = NULL;
}

int reader_identify(struct reader *reader, const struct kernel_gpu *gpu, struct source *why)
{
	u16 key = family_product_key(reader->gpu_id);

	reader->family = family_find(key, &reader->model);
	if (!reader->family) {
		source_explain(why, "unknown-gpu", "look for a newer gpu-top",
			       "the counters of %s are not known: %s%sproduct %04x, GPU_ID %#llx",
			       gpu->name, gpu->model, gpu->model[0] ? ", " : "", key,
			       reader->gpu_id);
		return -ENOTSUP;
	}
	if (!reader->core_mask || !reader->slices || !reader_bytes_per_beat(reader)) {
		source_explain(why, "refused", "",
			       "%s does not tell its cores, slices and bus width", gpu->name);
		return -EPROTO;
	}
	for (unsigned int counter = 0; counter < HW_COUNTERS; counter++) {
		u16 cell = reader->family->cells[counter];

		if (cell)
			reader->picks[CELL_BLOCK(cell)][reader->pick_counts[CELL_BLOCK(cell)]++] =
				(struct pick){ CELL_INDEX(cell), counter };
	}
	return 0;
}

void reader_scale(const struct reader *reader, u64 counts[HW_COUNTERS])
{
	counts[HW_pixels] = counts[HW_fragment_tasks] * reader->family->pixels_per_task;
	counts[HW_ext_read_bytes] = counts[HW_ext_read_beats] * reader_bytes_per_beat(reader);
	counts[HW_ext_write_bytes] = counts[HW_ext_write_beats] * reader_bytes_per_beat(reader);
}

static void add_block(const struct reader *reader, enum block_type type, const u32 *values,
		      struct sample *sample)
{
	const struct pick *pick = reader->picks[type], *end = pick + reader->pick_counts[type];

	for (; pick < end; pick++) {
		sample->counts[pick->counter] += values[pick->index];
		if (unlikely(values[pick->index] == ~0U))
			sample->flags |= SAMPLE_SATURATED;
	}
}

/* A core that is fused off keeps its place. */
size_t reader_dump_size(const struct reader *reader)
{
	size_t blocks = reader->grouped ? (size_t)GROUP_BLOCKS * reader->slices :
					  2 + reader->slices + 64 -
						  (size_t)__builtin_clzll(reader->core_mask);

	return blocks * BLOCK_LENGTH * sizeof(u32);
}

/* Each group has an L2 of its own, and the first has the tiler and the front end. */
static void add_groups(const struct reader *reader, const u32 *dump, struct sample *sample)
{
	add_block(reader, BLOCK_FRONT_END, dump + GROUP_FRONT_END * BLOCK_LENGTH, sample);
	add_block(reader, BLOCK_TILER, dump + GROUP_TILER * BLOCK_LENGTH, sample);
	for (u32 group = 0; group < reader->slices; group++, dump += GROUP_BLOCKS * BLOCK_LENGTH) {
		add_block(reader, BLOCK_MEMORY, dump + GROUP_MEMORY * BLOCK_LENGTH, sample);
		for (size_t core = 0; core < GROUP_CORES; core++)
			add_block(reader, BLOCK_CORE, dump + core * BLOCK_LENGTH, sample);
	}
}

void reader_add_dump(const struct reader *reader, const u32 *dump, struct sample *sample)
{
	if (reader->grouped) {
		add_groups(reader, dump, sample);
		return;
	}
	add_block(reader, BLOCK_FRONT_END, dump, sample);
	add_block(reader, BLOCK_TILER, dump + BLOCK_LENGTH, sample);
	dump += 2 * BLOCK_LENGTH;
	for (u32 slice = 0; slice < reader->slices; slice++, dump += BLOCK_LENGTH)
		add_block(reader, BLOCK_MEMORY, dump, sample);
	for (u64 mask = reader->core_mask; mask; mask >>= 1, dump += BLOCK_LENGTH)
		if (mask & 1)
			add_block(reader, BLOCK_CORE, dump, sample);
}
