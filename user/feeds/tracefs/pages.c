// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* One page is held for each CPU, and the one whose next record is the earliest goes first. */
#include "feeds/tracefs/pages.h"

#include <errno.h>
#include <event-parse.h>
#include <kbuffer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIN_PAGE_SIZE 4096
#define COMMIT_OFFSET 8 /* behind the page's time */
#define COMMIT_MISSED_EVENTS (1U << 31)

struct cpu_pages {
	int fd;
	unsigned int number;
	struct kbuffer *cursor;
	u8 *page;
	void *record; /* the next one; NULL while the buffer is empty */
	u64 time_ns;
	u64 overruns;
};

struct tracefs_pages {
	struct tracefs_buffer *buffer;
	size_t page_size;
	size_t word_size;
	struct cpu_pages *given; /* whose record the caller holds */
	u64 blind_until_ns;	 /* some CPU has lost its events up to here */
	u64 lost;
	unsigned int cpu_count;
	struct cpu_pages cpus[];
};

/* A 32-bit program may run on a 64-bit kernel, so the kernel's word is taken from its header. */
static void measure_pages(struct tracefs_pages *pages)
{
	char *header = tracefs_buffer_read(pages->buffer, "events/header_page");
	char *size_kb = tracefs_buffer_read(pages->buffer, "buffer_subbuf_size_kb");
	struct tep_handle *tep = tep_alloc();

	pages->page_size = size_kb ? strtoul(size_kb, NULL, 10) * 1024 : 0;
	if (pages->page_size < MIN_PAGE_SIZE)
		pages->page_size = later_of(getpagesize(), MIN_PAGE_SIZE);
	pages->word_size = sizeof(long);
	if (tep && header && !tep_parse_header_page(tep, header, strlen(header), sizeof(long)))
		pages->word_size = tep_get_header_page_size(tep);
	tep_free(tep);
	free(size_kb);
	free(header);
}

static int open_cpu(struct tracefs_pages *pages, unsigned int number)
{
	struct cpu_pages *cpu = &pages->cpus[pages->cpu_count];
	char file[48];

	snprintf(file, sizeof(file), "per_cpu/cpu%u/trace_pipe_raw", number);
	cpu->fd = tracefs_buffer_open_file(pages->buffer, file);
	if (cpu->fd < 0)
		return cpu->fd;
	pages->cpu_count++;
	cpu->number = number;
	cpu->overruns = tracefs_buffer_overruns(pages->buffer, number);
	cpu->page = malloc(pages->page_size);
	cpu->cursor = kbuffer_alloc(pages->word_size == 4 ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
				    __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? KBUFFER_ENDIAN_BIG :
									     KBUFFER_ENDIAN_LITTLE);
	return cpu->page && cpu->cursor ? 0 : -ENOMEM;
}

int tracefs_pages_open(struct tracefs_buffer *buffer, struct tracefs_pages **result)
{
	unsigned int possible = later_of(sysconf(_SC_NPROCESSORS_CONF), 1);
	struct tracefs_pages *pages = calloc(1, sizeof(*pages) + possible * sizeof(pages->cpus[0]));
	int error = 0;

	if (!pages)
		return -ENOMEM;
	pages->buffer = buffer;
	measure_pages(pages);
	for (unsigned int number = 0; number < possible && !error; number++) {
		error = open_cpu(pages, number);
		if (number && (error == -ENOENT || error == -ENODEV))
			error = 0;
	}
	if (error)
		tracefs_pages_close(pages);
	else
		*result = pages;
	return error;
}

void tracefs_pages_close(struct tracefs_pages *pages)
{
	for (unsigned int i = 0; pages && i < pages->cpu_count; i++) {
		close(pages->cpus[i].fd);
		kbuffer_free(pages->cpus[i].cursor);
		free(pages->cpus[i].page);
	}
	free(pages);
}

/* kbuffer_missed_events() overlooks the flag on a page that opens with a time extension. */
static bool follows_loss(const struct tracefs_pages *pages, const u8 *page)
{
	u64 wide;
	u32 narrow;

	memcpy(&wide, page + COMMIT_OFFSET, sizeof(wide));
	memcpy(&narrow, page + COMMIT_OFFSET, sizeof(narrow));
	return (pages->word_size == 4 ? narrow : wide) & COMMIT_MISSED_EVENTS;
}

static void load_page(struct tracefs_pages *pages, struct cpu_pages *cpu)
{
	bool loss = false;

	while (!cpu->record && read(cpu->fd, cpu->page, pages->page_size) > 0) {
		loss |= follows_loss(pages, cpu->page);
		if (kbuffer_load_subbuffer(cpu->cursor, cpu->page))
			break;
		cpu->record = kbuffer_read_event(cpu->cursor, &cpu->time_ns);
	}
	if (loss) {
		/* The page has the count only where there was room left for it. */
		u64 overruns = tracefs_buffer_overruns(pages->buffer, cpu->number);

		pages->lost += overruns > cpu->overruns ? overruns - cpu->overruns : 1;
		cpu->overruns = overruns;
		pages->blind_until_ns = later_of(pages->blind_until_ns, cpu->time_ns);
	}
}

void tracefs_pages_refresh(struct tracefs_pages *pages)
{
	for (unsigned int i = 0; i < pages->cpu_count; i++)
		load_page(pages, &pages->cpus[i]);
}

static struct cpu_pages *take_earliest(struct tracefs_pages *pages, u64 until_ns)
{
	struct cpu_pages *cpu = pages->given, *earliest = NULL;

	if (cpu) {
		cpu->record = kbuffer_next_event(cpu->cursor, &cpu->time_ns);
		load_page(pages, cpu);
	}
	for (cpu = pages->cpus; cpu < pages->cpus + pages->cpu_count; cpu++)
		if (cpu->record && cpu->time_ns <= until_ns &&
		    (!earliest || cpu->time_ns < earliest->time_ns))
			earliest = cpu;
	pages->given = earliest;
	return earliest;
}

bool tracefs_pages_next(struct tracefs_pages *pages, u64 until_ns, struct page_record *record)
{
	struct cpu_pages *cpu;

	/* While one CPU's events are missing, those of the others would pair wrongly. */
	while ((cpu = take_earliest(pages, until_ns)) && cpu->time_ns < pages->blind_until_ns)
		pages->lost++;
	if (!cpu)
		return false;
	*record = (struct page_record){ .bytes = cpu->record,
					.size = kbuffer_event_size(cpu->cursor),
					.time_ns = cpu->time_ns,
					.lost_before = pages->lost };
	pages->lost = 0;
	return true;
}

bool tracefs_pages_loss_pending(const struct tracefs_pages *pages)
{
	return pages->lost;
}
