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

#define DEBUGFS "/sys/kernel/debug"
#define MAX_HOLDERS 512
#define LISTING_SIZE (1 << 20)
/* The driver lists its contexts under a lock, which takes long with this many. */
#define CROWD 256
#define CROWDED_PERIOD_NS (10 * NS_PER_S)

struct holders {
	unsigned int count;
	unsigned int sightings;
	u16 places[2 * MAX_HOLDERS]; /* a hash table: 1 + an index of `all`, or 0 */
	struct holding {
		u32 gpu;
		u32 pid;
		u64 bytes;
	} all[MAX_HOLDERS];
};

struct memory_files {
	struct holders holders;
	u64 listing_hashes[MAX_GPUS];
	u64 next_ns;
};

struct reading {
	const struct kernel_gpu *device;
	u32 gpu;
	struct holders *holders;
};

static u16 *place_of(struct holders *holders, u32 gpu, u32 pid)
{
	for (u64 at = pid * HASH_FACTOR >> 32;; at++) {
		u16 *place = &holders->places[at % ARRAY_SIZE(holders->places)];

		if (!*place ||
		    (holders->all[*place - 1].pid == pid && holders->all[*place - 1].gpu == gpu))
			return place;
	}
}

static void holders_add(struct holders *holders, u32 gpu, u32 pid, u64 bytes)
{
	u16 *place = place_of(holders, gpu, pid);

	if (!*place && holders->count == MAX_HOLDERS)
		return;
	if (!*place) {
		holders->all[holders->count++] = (struct holding){ gpu, pid };
		*place = holders->count;
	}
	holders->all[*place - 1].bytes += bytes;
}

static void hold(const struct reading *reading, u32 pid, u64 bytes)
{
	if (!pid)
		return;
	reading->holders->sightings++;
	holders_add(reading->holders, reading->gpu, pid, bytes);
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

static void tell_holder(struct driver_run *run, const struct holding *holder, u64 bytes, u64 now_ns)
{
	/* A process whose rows are gone must not get new ones just to hold a 0. */
	if (bytes || side_find(run->model, process_key(holder->pid)))
		tell(run,
		     series_key(METRIC_PROCESS_MEMORY, holder->gpu,
				process_of(run->model, holder->pid), 0),
		     bytes, now_ns);
}

static const struct holding *find_holder(struct holders *holders, const struct holding *wanted)
{
	u16 place = *place_of(holders, wanted->gpu, wanted->pid);

	return place ? &holders->all[place - 1] : NULL;
}

/* Returns whether there was a file to read. */
static bool read_device(struct driver_run *run, const struct reading *reading, u64 now_ns)
{
	static char listing[LISTING_SIZE];
	struct memory_files *files = run->private;
	ssize_t length = files_read(listing, sizeof(listing), DEBUGFS "/%s/gpu_memory",
				    reading->device->name);
	u64 hash = length > 0 ? crc32(0, (const u8 *)listing, length) + 1ULL : 0;
	unsigned int before = reading->holders->sightings;
	s64 total = read_listing(reading, listing);

	if (total >= 0)
		tell(run, series_key(METRIC_GPU_MEMORY, reading->gpu, PROCESS_NONE, 0), total,
		     now_ns);
	if (reading->holders->sightings == before)
		files_each(read_process, (void *)reading, "%s/kprcs", reading->device->device);
	/* Listing a context's regions holds its lock, so that is done only after a change. */
	if (reading->holders->sightings == before && hash != files->listing_hashes[reading->gpu])
		files_each(read_context, (void *)reading, DEBUGFS "/%s/ctx", reading->device->name);
	else if (reading->holders->sightings == before && hash)
		for (unsigned int i = 0; i < files->holders.count; i++)
			if (files->holders.all[i].gpu == reading->gpu &&
			    files->holders.all[i].bytes)
				hold(reading, files->holders.all[i].pid,
				     files->holders.all[i].bytes);
	files->listing_hashes[reading->gpu] = hash;
	return total >= 0 || reading->holders->sightings > before;
}

static void poll_files(struct driver_run *run, u64 now_ns)
{
	struct memory_files *files = run->private;
	struct holders now = { 0 };
	bool readable = false;

	if (now_ns < files->next_ns && !run->stopping)
		return;
	/* Those that are known keep their places, so that none seems to let go when there are too many. */
	for (const struct holding *old = files->holders.all;
	     old < files->holders.all + files->holders.count; old++)
		if (old->bytes)
			holders_add(&now, old->gpu, old->pid, 0);
	for (unsigned int i = 0; run->kernel && i < run->kernel->gpu_count; i++) {
		const struct kernel_gpu *device = &run->kernel->gpus[i];

		if (!strcmp(device->driver, "kbase"))
			readable |= read_device(
				run,
				&(struct reading){ device, devices_gpu_number(run->model, device),
						   &now },
				now_ns);
	}
	for (unsigned int i = 0; i < now.count; i++) {
		const struct holding *old = find_holder(&files->holders, &now.all[i]);

		if (!old || old->bytes != now.all[i].bytes)
			tell_holder(run, &now.all[i], now.all[i].bytes, now_ns);
	}
	files->holders = now;
	files->next_ns = now.count > CROWD ? now_ns + CROWDED_PERIOD_NS : 0;
	/* A command that is watched may be over within a second. */
	run->poll_period_ns =
		readable && now_ns < side_store(run->model)->start_ns + 10 * NS_PER_S ?
			NS_PER_S / 4 :
			0;
	run->sources[0].state = readable ? SOURCE_ACTIVE : SOURCE_MISSING;
	strcpy(run->sources[0].feed, readable ? "sysfs" : "");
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
	.poll = poll_files,
	.explain = explain,
};
