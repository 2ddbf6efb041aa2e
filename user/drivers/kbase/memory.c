// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's memory from its files. Its events come only on a change, so a steady app has none. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "drivers/common/common.h"
#include "drivers/common/devices.h"
#include "model/account.h"
#include "util/files.h"
#include "util/map.h"

#define DEBUGFS "/sys/kernel/debug"
#define MAX_HOLDERS 512
#define LISTING_SIZE (1 << 20)
/* The driver lists its contexts under a lock, which takes long with this many. */
#define CROWD 256
#define CROWDED_PERIOD_NS (10 * NS_PER_S)

/* A process's memory on one GPU. */
struct holding {
	u32 gpu;
	u32 pid;
	u64 bytes; /* as this poll finds it */
	u64 told;  /* 1 + the bytes of the poll before; 0 if it is new */
};

struct memory_files {
	struct map holders;
	unsigned int sightings;
	u64 listing_hashes[MAX_GPUS];
	u64 next_ns;
};

struct reading {
	const struct kernel_gpu *device;
	u32 gpu;
	struct memory_files *files;
};

static u64 holding_key(u32 gpu, u32 pid)
{
	return (u64)gpu << 32 | pid;
}

/* Those that are known keep their places, so that none seems to let go when there are too many. */
static void hold(const struct reading *reading, u32 pid, u64 bytes)
{
	struct holding *holding;

	if (!pid)
		return;
	reading->files->sightings++;
	holding = map_put_within(&reading->files->holders, holding_key(reading->gpu, pid),
				 MAX_HOLDERS);
	if (holding)
		*holding = (struct holding){ reading->gpu, pid, holding->bytes + bytes,
					     holding->told };
}

/* A Pixel's: a folder for each process. */
static int read_process(void *context, const char *name)
{
	const struct reading *reading = context;
	char text[32];

	if (files_read(text, sizeof(text), "%s/kprcs/%s/total_gpu_mem", reading->device->device,
		       name) > 0)
		hold(reading, strtoul(name, NULL, 10), strtoull(text, NULL, 10));
	return 0;
}

/* Arm's: a folder TGID_ID for each context, and a line "VA, size, committed, ..." for each region. */
static int read_context(void *context, const char *name)
{
	const struct reading *reading = context;
	char path[PATH_MAX], line[256];
	FILE *file = fopen(files_path(path, sizeof(path), DEBUGFS "/%s/ctx/%s/mem_allocs",
				      reading->device->name, name),
			   "re");

	while (file && fgets(line, sizeof(line), file)) {
		const char *size = strchr(line, ','),
			   *committed = size ? strchr(size + 1, ',') : NULL;

		char *end = NULL;
		u64 bytes = committed ? strtoull(committed + 1, &end, 16) : 0;

		/* The heading starts with letters that are digits too. */
		if (bytes && *end == ',')
			hold(reading, strtoul(name, NULL, 10), bytes);
	}
	if (file)
		fclose(file);
	return 0;
}

/* Cuts the last word off a line, and gives it as a number. */
static u64 take_last_number(char *line)
{
	char *end = line + strlen(line), *word;
	u64 number;

	while (end > line && end[-1] == ' ')
		*--end = '\0';
	word = strrchr(line, ' ') ?: line;
	number = strtoull(word, NULL, 10);
	*word = '\0';
	return number;
}

/*
 * "NAME PAGES" for each device, and under it "kctx-0xPTR PAGES" for each context. Rockchip's has
 * headings, and the name and the pid before the pages. Returns the device's bytes, or -1.
 */
static s64 read_listing(const struct reading *reading, char *rest)
{
	u64 page = (u64)sysconf(_SC_PAGESIZE);
	bool has_pids = strstr(rest, "<pid>"), ours = false;
	s64 total = -1;

	for (char *line; (line = strsep(&rest, "\n"));) {
		u64 bytes = take_last_number(line) * page;

		if (!strncmp(line, "mali", 4)) {
			line[strcspn(line, " ")] = '\0';
			ours = !strcmp(line, reading->device->name);
			total = ours ? (s64)bytes : total;
		} else if (ours && has_pids && !strncmp(line, "  kctx-", 7)) {
			hold(reading, take_last_number(line), bytes);
		}
	}
	return total;
}

static void tell(struct driver_run *run, u64 key, u64 bytes, u64 now_ns)
{
	struct source_health *health = run->state;
	u32 number = cell_number(run->model, key);
	const struct cell *cell = cell_at(run->model, number);

	if ((cell->best_rank == RANK_POLLED_MEMORY && cell->value == bytes) ||
	    memory_tell(run->model, number, RANK_POLLED_MEMORY, bytes, now_ns))
		health->last_ns = now_ns;
}

/* Tells what has changed, and forgets those that hold nothing. */
static void tell_holders(struct driver_run *run, struct map *holders, u64 now_ns)
{
	u64 empty[MAX_HOLDERS];
	size_t count = 0;

	map_for_each(struct holding, holding, holders) {
		/* A process whose rows are gone must not get new ones just to hold a 0. */
		if (holding->told != holding->bytes + 1 &&
		    (holding->bytes || side_find(run->model, process_key(holding->pid))))
			tell(run,
			     series_key(METRIC_PROCESS_MEMORY, holding->gpu,
					process_of(run->model, holding->pid), 0),
			     holding->bytes, now_ns);
		if (!holding->bytes)
			empty[count++] = holding_key(holding->gpu, holding->pid);
		holding->told = holding->bytes + 1;
		holding->bytes = 0;
	}
	while (count)
		map_delete(holders, empty[--count]);
}

/* Returns whether there was a file to read. */
static bool read_device(struct driver_run *run, const struct reading *reading, u64 now_ns)
{
	static char listing[LISTING_SIZE];
	struct memory_files *files = run->private;
	ssize_t length = files_read(listing, sizeof(listing), DEBUGFS "/%s/gpu_memory",
				    reading->device->name);
	u64 hash = length > 0 ? crc32(0, (const u8 *)listing, length) + 1ULL : 0;
	unsigned int before = files->sightings;
	s64 total = read_listing(reading, listing);

	if (total >= 0)
		tell(run, series_key(METRIC_GPU_MEMORY, reading->gpu, PROCESS_NONE, 0), total,
		     now_ns);
	if (files->sightings == before)
		files_each(read_process, (void *)reading, "%s/kprcs", reading->device->device);
	/* Listing a context's regions holds its lock, so that is done only after a change. */
	if (files->sightings == before && hash != files->listing_hashes[reading->gpu])
		files_each(read_context, (void *)reading, DEBUGFS "/%s/ctx", reading->device->name);
	else if (files->sightings == before && hash)
		map_for_each(struct holding, holding, &files->holders)
			if (holding->gpu == reading->gpu) {
				holding->bytes = holding->told - 1;
				files->sightings++;
			}
	files->listing_hashes[reading->gpu] = hash;
	return total >= 0 || files->sightings != before;
}

static void poll_files(struct driver_run *run, u64 now_ns)
{
	struct memory_files *files = run->private;
	bool readable = false;

	if (now_ns < files->next_ns && !run->stopping)
		return;
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++) {
		const struct kernel_gpu *device = &run->kernel->gpus[i];

		if (!strcmp(device->driver, "kbase"))
			readable |= read_device(
				run,
				&(struct reading){ device, devices_gpu_number(run->model, device),
						   files },
				now_ns);
	}
	tell_holders(run, &files->holders, now_ns);
	files->next_ns = files->holders.count > CROWD ? now_ns + CROWDED_PERIOD_NS : 0;
	/* A command that is watched may be over within a second. */
	run->poll_period_ns =
		readable && now_ns < side_store(run->model)->start_ns + 10 * NS_PER_S ?
			NS_PER_S / 4 :
			0;
	run->sources[0].state = readable ? SOURCE_ACTIVE : SOURCE_MISSING;
	strcpy(run->sources[0].feed, readable ? "sysfs" : "");
}

static void setup(struct driver_run *run)
{
	((struct memory_files *)run->private)->holders.value_size = sizeof(struct holding);
}

static void forget_holders(struct driver_run *run)
{
	map_clear(&((struct memory_files *)run->private)->holders);
}

static bool present(const struct kernel *kernel)
{
	return kernel_find_gpu(kernel, "kbase");
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (!run->kernel)
		source_explain(source, "not-in-trace", "watch the live kernel",
			       "a trace cannot hold what the driver's files say");
	else if (source->state == SOURCE_MISSING && !source->absent)
		source_explain(
			source, "no-debugfs", "as root, mount -t debugfs nodev " DEBUGFS,
			"memory shows only once it changes: the driver's gpu_memory file cannot be read");
}

static const struct source_def sources[] = { { "kbase-files.memory", .auxiliary = true } };

const struct driver kbase_memory_driver = {
	"kbase",
	LIST(sources),
	.state_size = sizeof(struct source_health),
	.private_size = sizeof(struct memory_files),
	.present = present,
	.setup = setup,
	.poll = poll_files,
	.explain = explain,
	.close = forget_holders,
};
