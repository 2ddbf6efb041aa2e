// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The performance counters, with values that a test can work out: see the README. */
#include "mali.h"

#define DUMP_ADDRESS 0x60
#define DUMP_CONFIG 0x68
#define WORDS 64
#define HEADER_WORDS 4
#define ENABLED_WORD 2

enum {
	JOB_MANAGER,
	TILER,
	L2,
	FIRST_CORE
};
enum {
	GPU_ACTIVE = 6,
	SLOT_JOBS = 8,
	SLOT_ACTIVE = 10,
	SLOT_WORDS = 8
};

/* Since the last dump. Cycles are kept in thousandths. */
static struct {
	u64 gpu_cycles;
	u64 slot_cycles[SLOTS];
	u32 slot_jobs[SLOTS];
	u32 jobs;
} counts;
static u64 counted_ns, cleared_ns;

void counters_advance(void)
{
	u64 now_ns = ktime_get_ns(), cycles = (now_ns - counted_ns) * mali.mhz;

	counted_ns = now_ns;
	if (slots_state() % BIT(SLOTS))
		counts.gpu_cycles += cycles;
	for (unsigned int slot = 0; slot < SLOTS; slot++)
		if (mali.slots[slot].running)
			counts.slot_cycles[slot] += cycles;
}

void counters_job_done(unsigned int slot)
{
	counts.slot_jobs[slot]++;
	counts.jobs++;
}

void counters_clear(void)
{
	cleared_ns = counted_ns = ktime_get_ns();
	memset(&counts, 0, sizeof(counts));
}

static void fill_block(u32 *words, unsigned int block)
{
	memset(words, 0, HEADER_WORDS * sizeof(*words));
	words[ENABLED_WORD] = 0xffff;
	for (unsigned int word = HEADER_WORDS; word < WORDS; word++)
		words[word] = counts.jobs * (100 * block + word);
	if (block != JOB_MANAGER)
		return;
	words[GPU_ACTIVE] = counts.gpu_cycles / 1000;
	for (unsigned int slot = 0; slot < SLOTS; slot++) {
		words[SLOT_JOBS + SLOT_WORDS * slot] = counts.slot_jobs[slot];
		words[SLOT_ACTIVE + SLOT_WORDS * slot] = counts.slot_cycles[slot] / 1000;
	}
}

/* The block of a core that is not there is skipped, and stays as it was. */
void counters_dump(void)
{
	u64 present = (u64)REGISTER(SHADER_PRESENT) << FIRST_CORE | (BIT(FIRST_CORE) - 1);
	u64 address = REGISTER_PAIR(DUMP_ADDRESS);

	/* The low bits are the mode, which a reset sets to off. */
	if (!(REGISTER(DUMP_CONFIG) & 0xf))
		return;
	counters_advance();
	for (unsigned int block = 0; present >> block; block++, address += WORDS * sizeof(u32)) {
		u32 *words = space_translate(REGISTER(DUMP_CONFIG) >> 12, address);

		if (words && present >> block & 1)
			fill_block(words, block);
	}
	truth_note("counters", "dump", cleared_ns, counts.gpu_cycles / 1000);
	counters_clear();
}
