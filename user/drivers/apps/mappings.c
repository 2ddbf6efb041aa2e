// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/mappings.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/files.h"

#define RING_PAGES 8

struct visitor {
	mapping_fn *visit;
	void *context;
	bool only_code;
};

static void read_maps(u32 pid, const struct visitor *visitor)
{
	char path[PATH_MAX], line[PATH_MAX + 128];
	FILE *file = fopen(files_path(path, sizeof(path), "/proc/%u/maps", pid), "re");

	/* START-END rwxp OFFSET DEVICE INODE PATH */
	while (file && fgets(line, sizeof(line), file)) {
		struct mapping mapping = { pid };
		char *at = strchr(line, ' ');

		if (!at || strlen(at) < 6 || (visitor->only_code && at[3] != 'x'))
			continue;
		mapping.writable = at[2] == 'w';
		mapping.executable = at[3] == 'x';
		mapping.offset = strtoull(at + 5, NULL, 16);
		mapping.start = strtoull(line, &at, 16);
		mapping.end = strtoull(at + 1, &at, 16);
		at[strcspn(at, "\n")] = '\0';
		mapping.path = at + strcspn(at, "/[");
		visitor->visit(visitor->context, &mapping);
	}
	if (file)
		fclose(file);
}

void mappings_of(u32 pid, mapping_fn *visit, void *context)
{
	read_maps(pid, &(struct visitor){ visit, context });
}

static int read_process(void *visitor, const char *name)
{
	if (*name > '0' && *name <= '9')
		read_maps((u32)strtoul(name, NULL, 10), visitor);
	return 0;
}

void mappings_of_all(mapping_fn *visit, void *context)
{
	files_each(read_process, &(struct visitor){ visit, context, true }, "/proc");
}

const char *mapping_name(const struct mapping *mapping)
{
	const char *slash = strrchr(mapping->path, '/');

	return slash ? slash + 1 : "";
}

/* Opening a device or a pipe could wake the one, or wait on the other for ever. */
static int open_regular(const char *path)
{
	int place = open(path, O_PATH | O_CLOEXEC), fd = -1;
	struct stat status;
	char again[32];

	if (place < 0)
		return -1;
	snprintf(again, sizeof(again), "/proc/self/fd/%d", place);
	if (!fstat(place, &status) && S_ISREG(status.st_mode))
		fd = open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(place);
	return fd;
}

int mapping_open(const struct mapping *mapping, const char *neighbour)
{
	const char *name = mapping_name(mapping);
	char path[PATH_MAX];
	int fd = -1;

	/* This way reaches a file that has since been replaced, but takes more privileges. */
	if (!neighbour)
		fd = open_regular(files_path(path, sizeof(path), "/proc/%u/map_files/%llx-%llx",
					     mapping->pid, mapping->start, mapping->end));
	if (fd >= 0 || !*name)
		return fd;
	return open_regular(files_path(path, sizeof(path), "/proc/%u/root%.*s%s", mapping->pid,
				       (int)(name - mapping->path), mapping->path,
				       neighbour ?: name));
}

static enum bpf_perf_event_ret on_record(void *context, int cpu, struct perf_event_header *header)
{
	struct mapping_watch *watch = context;
	const struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 start, length, offset;
		char path[];
	} *record = (const void *)header;

	watch->lost |= header->type == PERF_RECORD_LOST;
	if (header->type == PERF_RECORD_MMAP && record->pid)
		watch->visit(watch->context,
			     &(struct mapping){ record->pid, record->start,
						record->start + record->length, record->offset,
						true, .path = record->path });
	return LIBBPF_PERF_EVENT_CONT;
}

int mapping_watch_open(struct mapping_watch *watch, mapping_fn *visit, void *context)
{
	/* It belongs to the CPUs and to no task, so it adds nothing to a context switch. */
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY,
					.mmap = true,
					.watermark = true,
					.wakeup_watermark = 1 };

	*watch = (struct mapping_watch){ .visit = visit, .context = context };
	watch->map_fd =
		bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "gputop_mappings", sizeof(u32),
			       sizeof(u32), (u32)libbpf_num_possible_cpus(), NULL);
	if (watch->map_fd < 0)
		return watch->map_fd;
	watch->buffer =
		perf_buffer__new_raw(watch->map_fd, RING_PAGES, &attr, on_record, watch, NULL);
	return watch->buffer ? perf_buffer__epoll_fd(watch->buffer) : -errno;
}

void mapping_watch_read(struct mapping_watch *watch)
{
	if (watch->buffer)
		perf_buffer__consume(watch->buffer);
}

void mapping_watch_close(struct mapping_watch *watch)
{
	perf_buffer__free(watch->buffer);
	if (watch->map_fd > 0)
		close(watch->map_fd);
}
