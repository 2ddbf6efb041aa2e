// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The job slots, each with a running job and one in NEXT, and the address spaces that they use. */
#include <linux/io.h>
#include <linux/sizes.h>

#include "mali.h"

enum {
	HEAD = 0x00,
	TAIL = 0x08,
	CONFIG = 0x18,
	STATUS = 0x24,
	NEXT = 0x40,
	COMMAND_NEXT = 0x60
};
enum {
	TABLE = 0x00,
	FAULT_STATUS = 0x1c,
	FAULT_ADDRESS = 0x20
};
enum {
	DONE = 1,
	STOPPED = 3,
	TERMINATED = 4,
	ACTIVE = 8,
	BUS_FAULT = 0x48
};

#define WRITE_TRANSLATION_FAULT 0x7c3
#define CHAIN_FLAG BIT(11)
#define ADDRESS_BITS GENMASK_ULL(47, 12)

/* Four levels of nine bits. An entry's type is 3 for a table, and 1 for a page or a block. */
void *space_translate(unsigned int space, u64 address)
{
	u64 entry = mali.tables[space % SPACES];

	for (unsigned int shift = 39; entry & ADDRESS_BITS && shift >= 12; shift -= 9) {
		const u64 *table = phys_to_virt(entry & ADDRESS_BITS);

		entry = READ_ONCE(table[address >> shift & 511]);
		if ((entry & 3) == 1)
			return phys_to_virt((entry & ADDRESS_BITS) + address % BIT_ULL(shift));
	}
	return NULL;
}

static unsigned int space_of(unsigned int number)
{
	return REGISTER(SLOT(number) + CONFIG) % SPACES;
}

static struct descriptor *descriptor_of(unsigned int number)
{
	return space_translate(space_of(number), REGISTER_PAIR(SLOT(number) + HEAD));
}

static void log_job(unsigned int number, const char *kind, const char *how, u64 since_ns, u32 value)
{
	const struct descriptor *job = &mali.slots[number].job;

	truth_write(kind, how,
		    &(struct truth_job){ job->comm, job->submit_ns, job->pid, job->pid, job->serial,
					 number },
		    since_ns, ktime_get_ns(), value);
}

static void end_run(unsigned int number, u32 status, const char *how)
{
	struct slot *slot = &mali.slots[number];

	counters_advance();
	log_job(number, "run", how, slot->start_ns, 0);
	slot->running = false;
	slot->stalled_ns = slot->due_ns = 0;
	REGISTER(SLOT(number) + STATUS) = status;
	registers_raise(JOB_IRQ, BIT(status == DONE ? number : 16 + number));
}

/* Goes on until a page is missing, or else begins the work. */
static void proceed(unsigned int number)
{
	struct slot *slot = &mali.slots[number];
	unsigned int space = space_of(number);

	for (; slot->job.touches; slot->job.touches--, slot->job.touch_at += HEAP_STEP) {
		if (space_translate(space, slot->job.touch_at))
			continue;
		slot->stalled_ns = ktime_get_ns();
		REGISTER(SPACE(space) + FAULT_STATUS) = WRITE_TRANSLATION_FAULT;
		REGISTER(SPACE(space) + FAULT_ADDRESS) = slot->job.touch_at;
		REGISTER(SPACE(space) + FAULT_ADDRESS + 4) = slot->job.touch_at >> 32;
		registers_raise(MMU_IRQ, BIT(space));
		return;
	}
	slot->stalled_ns = 0;
	if (slot->job.flags & GPUSIM_HANG)
		return;
	slot->mhz = mali.mhz;
	slot->due_ns = ktime_get_ns() + slot->job.work_ns * NOMINAL_MHZ / slot->mhz;
	hrtimer_start(&slot->timer, slot->due_ns, HRTIMER_MODE_ABS_HARD);
}

static void start(unsigned int number)
{
	struct slot *slot = &mali.slots[number];
	const struct descriptor *found;
	u32 base = SLOT(number);

	for (u32 half = 0; half <= 4; half += 4)
		REGISTER(base + HEAD + half) = REGISTER(base + TAIL + half) =
			REGISTER(base + NEXT + HEAD + half);
	REGISTER(base + CONFIG) = REGISTER(base + NEXT + CONFIG);
	REGISTER(base + COMMAND_NEXT) = 0;
	REGISTER(base + STATUS) = ACTIVE;
	found = descriptor_of(number);
	counters_advance();
	slot->job = found ? *found : (struct descriptor){ .flags = GPUSIM_FAIL };
	slot->job.comm[sizeof(slot->job.comm) - 1] = '\0';
	slot->running = true;
	slot->start_ns = ktime_get_ns();
	proceed(number);
}

/* After a fault or a stop, NEXT waits until the driver has cleared that interrupt. */
void slots_start_next(void)
{
	for (unsigned int number = 0; number < SLOTS; number++)
		if (REGISTER(SLOT(number) + COMMAND_NEXT) && !mali.slots[number].running &&
		    !(REGISTER(JOB_IRQ + IRQ_RAW) & BIT(16 + number)))
			start(number);
}

u32 slots_state(void)
{
	u32 state = 0;

	for (unsigned int number = 0; number < SLOTS; number++)
		state |=
			(mali.slots[number].running | !!REGISTER(SLOT(number) + COMMAND_NEXT) << 16)
			<< number;
	return state;
}

static enum hrtimer_restart work_done(struct hrtimer *timer)
{
	struct slot *slot = container_of(timer, struct slot, timer);
	bool fails;

	spin_lock(&mali.lock);
	fails = slot->job.flags & GPUSIM_FAIL;
	if (slot->due_ns && slot->due_ns <= ktime_get_ns()) {
		counters_job_done(slot - mali.slots);
		end_run(slot - mali.slots, fails ? BUS_FAULT : DONE, fails ? "fault" : "done");
		slots_start_next();
	}
	spin_unlock(&mali.lock);
	return HRTIMER_NORESTART;
}

/* Commands 2 and 3 are a soft and a hard stop. 4 to 7 are the same for one value of the flag. */
void slot_command(unsigned int number, u32 command)
{
	struct slot *slot = &mali.slots[number];
	bool flag = REGISTER(SLOT(number) + CONFIG) & CHAIN_FLAG;
	struct descriptor *stored;

	if (!slot->running || command < 2 || (command >= 4 && flag != (command >= 6)) ||
	    slot->job.flags & GPUSIM_HANG)
		return;
	if (command & 1) {
		end_run(number, TERMINATED, "hard-stop");
		return;
	}
	stored = descriptor_of(number);
	if (!stored || !slot->due_ns || slot->job.flags & GPUSIM_STUBBORN)
		return;
	stored->work_ns = max_t(s64, slot->due_ns - ktime_get_ns(), 0) * slot->mhz / NOMINAL_MHZ;
	end_run(number, STOPPED, "soft-stop");
}

/* Command 1 takes up a new table, and 4 and 5 flush. */
void space_command(unsigned int space, u32 command)
{
	if (command == 1)
		mali.tables[space] = REGISTER_PAIR(SPACE(space) + TABLE);
	for (unsigned int number = 0; number < SLOTS; number++) {
		struct slot *slot = &mali.slots[number];

		if (!slot->running || space_of(number) != space)
			continue;
		if (!mali.tables[space]) {
			if (slot->stalled_ns)
				log_job(number, "fault", "fatal", slot->stalled_ns, 0);
			end_run(number, BUS_FAULT, "fault");
		} else if (command >= 4 && slot->stalled_ns &&
			   space_translate(space, slot->job.touch_at)) {
			log_job(number, "fault", "grow", slot->stalled_ns, HEAP_STEP / SZ_4K);
			proceed(number);
		}
	}
}

void slots_reset(void)
{
	for (unsigned int number = 0; number < SLOTS; number++)
		if (mali.slots[number].running)
			end_run(number, TERMINATED, "reset");
}

void slots_init(void)
{
	for (unsigned int number = 0; number < SLOTS; number++)
		mali_timer_init(&mali.slots[number].timer, work_done);
}

void slots_exit(void)
{
	for (unsigned int number = 0; number < SLOTS; number++)
		hrtimer_cancel(&mali.slots[number].timer);
}
