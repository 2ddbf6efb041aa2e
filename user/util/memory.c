// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/memory.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/clock.h"

#define UNMAP_LATEST_NS (3600 * NS_PER_S)

/* Nothing writes to these pages, so those that are needed again come back from the page cache. */
static int unmap_code(struct dl_phdr_info *object, size_t size, void *context)
{
	uintptr_t page = (uintptr_t)getpagesize();

	/* Backwards, since the first segment holds this list. */
	for (size_t i = object->dlpi_phnum; i--;) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
			madvise((void *)(start - start % page), segment->p_memsz + start % page,
				MADV_DONTNEED);
	}
	return 0;
}

void memory_unmap_code(void)
{
	dl_iterate_phdr(unmap_code, NULL);
}

void memory_give_back(void)
{
	static u64 unmap_at_ns, pause_ns = NS_PER_S;
	u64 now_ns = clock_monotonic_ns();

	malloc_trim(0);
	if (now_ns < unmap_at_ns)
		return;
	/* Much code runs once: at the start, in the first scrape, or when a driver appears. */
	pause_ns = earlier_of(4 * pause_ns, UNMAP_LATEST_NS);
	unmap_at_ns = now_ns + pause_ns;
	memory_unmap_code();
}
