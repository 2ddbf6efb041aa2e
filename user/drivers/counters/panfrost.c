// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Panfrost's counters: one dump on request, with no timer and no time. */
#include <errno.h>
#include <fnmatch.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "drivers/counters/reader.h"
#include "util/clock.h"
#include "util/files.h"

#define GET_PARAMETER 0xc0106444
#define ENABLE 0x40086446
#define DUMP 0x40086447
#define SWITCH "/sys/module/panfrost/parameters/unstable_ioctls"
/* The caller gives no size, so there is room for more than any GPU has. */
#define DUMP_ROOM (64 << 10)

enum parameter {
	PARAMETER_PRODUCT = 0,
	PARAMETER_CORE_MASK = 2,
	PARAMETER_L2_MASK = 4,
	PARAMETER_L2_FEATURES = 8,
	PARAMETER_MEMORY_FEATURES = 11,
};

static int request_sample(struct reader *reader)
{
	int error = reader_call(reader->fd, DUMP, &(u64){ (uintptr_t)reader->memory });

	if (error < 0)
		return error;
	reader->dumped_ns = clock_read_ns(CLOCK_MONOTONIC_RAW);
	return 0;
}

static int next_sample(struct reader *reader, struct sample *sample)
{
	if (!reader->dumped_ns)
		return 0;
	sample->end_ns = reader->dumped_ns;
	reader->dumped_ns = 0;
	reader_add_dump(reader, (const u32 *)reader->memory, sample);
	return 1;
}

/* 0 if it is refused. */
static u64 parameter(const struct reader *reader, enum parameter which)
{
	u64 query[2] = { which };

	return reader_call(reader->fd, GET_PARAMETER, query) < 0 ? 0 : query[1];
}

static void read_properties(struct reader *reader)
{
	u64 product = parameter(reader, PARAMETER_PRODUCT);

	reader->gpu_id = product << 16;
	reader->core_mask = parameter(reader, PARAMETER_CORE_MASK);
	reader->l2_features = (u32)parameter(reader, PARAMETER_L2_FEATURES);
	/* Panfrost calls the T600 by its name, and not by its id. */
	if (product == 0x600)
		reader->gpu_id = 0x6956 << 16;
	reader->grouped = product == 0x600 || product == 0x620 || product == 0x720;
	if (reader->grouped)
		reader->slices = (u32)__builtin_popcount(parameter(reader, PARAMETER_L2_MASK) & 3);
	else
		reader->slices = (parameter(reader, PARAMETER_MEMORY_FEATURES) >> 8 & 0xf) + 1;
}

static int explain(const struct kernel_gpu *gpu, int error, struct source *why)
{
	if (error == -ENOSYS)
		source_explain(
			why, "switch-off", "echo 1 | sudo tee " SWITCH,
			"Panfrost gives counters only with unstable_ioctls on, which taints the kernel");
	else if (error == -EBUSY)
		source_explain(why, "busy", "end the other reader",
			       "another program reads the counters of %s, and Panfrost allows one",
			       gpu->name);
	else
		source_explain(why, "refused", "look for the driver's reason in dmesg",
			       "Panfrost refuses to count on %s: %s", gpu->name, strerror(-error));
	return error;
}

static int find_render_node(void *node, const char *name)
{
	return !fnmatch("renderD*", name, 0) && snprintf(node, NAME_SIZE, "dri/%.20s", name) > 0;
}

int panfrost_reader_open(struct reader *reader, const struct kernel_gpu *gpu, u32 period_ns,
			 struct source *why)
{
	static const struct reader_ops ops = { "panfrost",     true,	       false,
					       request_sample, request_sample, next_sample };
	char node[NAME_SIZE] = "dri/renderD128", value[8];
	void *memory;
	int error;

	/* Only root may read it. Asking the driver instead wakes the GPU. */
	if (files_read(value, sizeof(value), SWITCH) > 0 && *value == 'N')
		return explain(gpu, -ENOSYS, why);
	files_each(find_render_node, node, "%s/drm", gpu->device);
	reader->fd = reader_open_device(node, why);
	if (reader->fd < 0)
		return reader->fd;
	reader->ops = &ops;
	reader->capacity = 1;
	reader->holds_awake = true;
	read_properties(reader);
	error = reader_identify(reader, gpu, why);
	if (error)
		return error;
	memory = mmap(NULL, DUMP_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return explain(gpu, -errno, why);
	reader->memory = memory;
	reader->memory_size = DUMP_ROOM;
	error = reader_call(reader->fd, ENABLE, (u32[2]){ 1, 0 });
	return error < 0 ? explain(gpu, error, why) : 0;
}
