// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/apps/vulkan.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "drivers/apps/mappings.h"
#include "util/files.h"
#include "util/map.h"

/* The loader marks its structs: a device in the first word, and an instance in the second. */
#define DEVICE_MARK 0x10aded040410adedULL
#define INSTANCE_MARK 0x10aded010110adedULL

#define TRAMPOLINE_BYTES 96
/* Vulkan 1.0's functions come first in a table, and a few hundred more at most before ours. */
#define FIRST_SLOT (120 * 8)
#define LAST_SLOT (400 * 8)

#define STRUCT_WORDS 64
#define MAX_READS 4096
#define MAX_LOADER_DATA (256 << 10)

/* The offset that an instruction at `code` loads from, or jumps through, if it is of that form. */
static u32 offset_used(const u8 *code, size_t at, unsigned int machine)
{
	u32 word;

	if (machine == EM_AARCH64) {
		memcpy(&word, code + at, sizeof(word));
		/* ldr xT, [xN, #offset] */
		return at % 4 == 0 && word >> 22 == 0x3e5 ? (word >> 10 & 0xfff) * 8 : 0;
	}
	memcpy(&word, code + at + 2, sizeof(word));
	/* jmp, call or mov, with a base register and a 32-bit displacement */
	return (code[at] == 0xff || code[at] == 0x8b) && code[at + 1] >> 6 == 2 ? word : 0;
}

static bool uses_offset(const u8 *code, unsigned int machine, u32 offset)
{
	for (size_t at = 0; at + 6 <= TRAMPOLINE_BYTES; at++)
		if (offset_used(code, at, machine) == offset)
			return true;
	return false;
}

/* The exported functions only jump through the table. These two are neighbours in it. */
u32 vulkan_present_slot(const struct elf_file *loader)
{
	u64 present_at = elf_file_export(loader, "vkQueuePresentKHR");
	u64 acquire_at = elf_file_export(loader, "vkAcquireNextImageKHR");
	const u8 *present =
		present_at ? elf_file_bytes(loader, present_at, TRAMPOLINE_BYTES) : NULL;
	const u8 *acquire =
		acquire_at ? elf_file_bytes(loader, acquire_at, TRAMPOLINE_BYTES) : NULL;

	for (size_t at = 0; present && acquire && at + 6 <= TRAMPOLINE_BYTES; at++) {
		u32 slot = offset_used(present, at, loader->machine);

		if (slot >= FIRST_SLOT && slot <= LAST_SLOT && slot % 8 == 0 &&
		    uses_offset(acquire, loader->machine, slot - 8))
			return slot;
	}
	return 0;
}

struct search {
	int memory;
	u64 data_start, data_end; /* the loader's own variables */
	struct map seen;
};

static bool read_words(int memory, u64 address, u64 *words, size_t count)
{
	return pread(memory, words, 8 * count, (off_t)address) == (ssize_t)(8 * count);
}

/* A variable leads to an instance, that to its drivers, and each of those to its devices. */
// NOLINTNEXTLINE(misc-no-recursion): `depth` and MAX_READS bound it
static u64 find_device(struct search *search, u64 address, int depth, int instances)
{
	u64 words[STRUCT_WORDS], found = 0;

	if (address < 0x10000 || address % 8 || address >> 56 || search->seen.count >= MAX_READS ||
	    map_find(&search->seen, address + depth) || !map_put(&search->seen, address + depth) ||
	    !read_words(search->memory, address, words, STRUCT_WORDS))
		return 0;
	if (words[0] == DEVICE_MARK)
		return address;
	if (words[1] == INSTANCE_MARK && instances) {
		depth = 2;
		instances--;
	}
	for (size_t i = 0; depth && !found && i < STRUCT_WORDS; i++)
		found = find_device(search, words[i], depth - 1, instances);
	return found;
}

/* Its variables go on in anonymous memory, right behind its last mapping. */
static void find_loader_data(void *context, const struct mapping *mapping)
{
	struct search *search = context;

	if (!mapping->writable)
		return;
	if (!search->data_start && !strncmp(mapping_name(mapping), "libvulkan.so", 12)) {
		search->data_start = mapping->start;
		search->data_end = mapping->end;
	} else if (mapping->start == search->data_end && !*mapping->path) {
		search->data_end = earlier_of(mapping->end, search->data_start + MAX_LOADER_DATA);
	}
}

static u64 find_table(u32 pid, int memory)
{
	struct search search = { memory, .seen.value_size = 1 };
	u64 words[STRUCT_WORDS], table = 0;

	mappings_of(pid, find_loader_data, &search);
	for (u64 at = search.data_start;
	     !table && at < search.data_end && at < search.data_start + MAX_LOADER_DATA &&
	     read_words(memory, at, words, STRUCT_WORDS);
	     at += sizeof(words))
		for (size_t i = 0; !table && i < STRUCT_WORDS; i++)
			table = find_device(&search, words[i], 0, 4);
	map_clear(&search.seen);
	return table;
}

u64 vulkan_present_address(u32 pid, u64 table, u32 slot)
{
	char path[PATH_MAX];
	int memory =
		open(files_path(path, sizeof(path), "/proc/%u/mem", pid), O_RDONLY | O_CLOEXEC);
	u64 address = 0;

	if (memory < 0)
		return 0;
	table = table ?: find_table(pid, memory);
	if (table && !read_words(memory, table + slot, &address, 1))
		address = 0;
	close(memory);
	return address;
}
