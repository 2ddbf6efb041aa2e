/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The model's state. One lock covers it, and every function here is called with that held. */
#ifndef MALI_H
#define MALI_H

#include <linux/hrtimer.h>
#include <linux/spinlock.h>

#include "descriptor.h"
#include "truth.h"

#define NOMINAL_MHZ 800
#define SLOTS 3
#define SPACES 8
#define REGISTER_BYTES 0x2800

/* Each interrupt has four registers from its base on. */
enum line {
	LINE_GPU,
	LINE_JOB,
	LINE_MMU,
	LINES
};
enum {
	IRQ_RAW = 0,
	IRQ_CLEAR = 4,
	IRQ_MASK = 8,
	IRQ_STATUS = 12
};

#define GPU_IRQ 0x20
#define JOB_IRQ 0x1000
#define MMU_IRQ 0x2000
#define SHADER_PRESENT 0x100

#define SLOT(number) (0x1800 + 0x80 * (number))
#define SPACE(number) (0x2400 + 0x40 * (number))

struct slot {
	struct hrtimer timer;
	struct descriptor job;
	bool running;
	u64 start_ns;
	u64 stalled_ns; /* since when it waits for a page, or 0 */
	u64 due_ns;	/* when its work is done, or 0 */
	u32 mhz;
};

struct mali {
	spinlock_t lock;
	u32 registers[REGISTER_BYTES / 4];
	struct slot slots[SLOTS];
	u64 tables[SPACES]; /* as of each address space's last update */
	unsigned int first_irq;
	unsigned int mhz;
};

extern struct mali mali;

#define REGISTER(offset) (mali.registers[(offset) / 4])
#define REGISTER_PAIR(offset) (REGISTER(offset) | (u64)REGISTER((offset) + 4) << 32)

void mali_timer_init(struct hrtimer *timer, enum hrtimer_restart (*fire)(struct hrtimer *));

void registers_init(void);
void registers_exit(void);
void registers_raise(u32 base, u32 bits);

/* Where the GPU's address is in the kernel's, or NULL if nothing is mapped there. */
void *space_translate(unsigned int space, u64 address);

void slots_init(void);
void slots_exit(void);
void slots_reset(void);
u32 slots_state(void);
void slots_start_next(void);
void slot_command(unsigned int number, u32 command);
void space_command(unsigned int space, u32 command);

/* Call this before the set of running jobs, or the clock, changes. */
void counters_advance(void);
void counters_job_done(unsigned int slot);
void counters_clear(void);
void counters_dump(void);

#endif
