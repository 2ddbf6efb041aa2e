// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The register file: identity, interrupts, reset and power. Any other register is plain memory. */
#include <linux/irq.h>
#include <linux/moduleparam.h>

#include "board.h"
#include "mali.h"

#define GPU_COMMAND 0x30
#define CYCLE_COUNT 0x90
#define JOB_SLOT_STATE 0x1010
#define SLOT_COMMAND 0x20
#define SPACE_COMMAND 0x18

/* The shaders', the tiler's and the L2's registers are 0x10 apart. */
enum {
	SHADERS,
	TILER,
	L2,
	BLOCKS
};
#define READY 0x140
#define POWER_ON 0x180
#define POWER_OFF 0x1c0
#define OTHER_BLOCKS_NS 50000

/* The driver gives up after 20 ms. */
static unsigned int power_up_us = 500;
module_param(power_up_us, uint, 0644);

static unsigned int cores = 0x3;
module_param(cores, uint, 0444);

static const u32 irq_bases[LINES] = { GPU_IRQ, JOB_IRQ, MMU_IRQ };
static struct hrtimer irq_timer;
static u64 ready_ns[BLOCKS]; /* 0 while off */
static u64 waking_ns;	     /* when a power-up that is under way began, or 0 */

static u32 line_status(u32 base)
{
	return REGISTER(base + IRQ_RAW) & REGISTER(base + IRQ_MASK);
}

static enum hrtimer_restart interrupt(struct hrtimer *timer)
{
	for (unsigned int line = 0; line < LINES; line++)
		if (board_read(board_registers() + irq_bases[line] + IRQ_STATUS))
			generic_handle_irq(mali.first_irq + line);
	return HRTIMER_NORESTART;
}

/* The lines are level-triggered, so a change of the mask calls this too. */
void registers_raise(u32 base, u32 bits)
{
	REGISTER(base + IRQ_RAW) |= bits;
	if (line_status(base) && !hrtimer_is_queued(&irq_timer))
		hrtimer_start(&irq_timer, ktime_get(), HRTIMER_MODE_ABS_HARD);
}

static void clear_registers(void)
{
	memset(mali.registers, 0, sizeof(mali.registers));
	memset(mali.tables, 0, sizeof(mali.tables));
	memset(ready_ns, 0, sizeof(ready_ns));
	REGISTER(0x00) = 0x74021000; /* Mali-G52 r1p0 */
	REGISTER(0x04) = 0x07110206; /* an L2 of 128 KiB, on a bus of 128 bits */
	REGISTER(0x14) = 0x2830;     /* 48 bits of virtual address, and 40 of physical */
	REGISTER(0x18) = BIT(SPACES) - 1;
	REGISTER(0x1c) = BIT(SLOTS) - 1;
	REGISTER(SHADER_PRESENT) = cores;
	REGISTER(SHADER_PRESENT + 0x10 * TILER) = 1;
	REGISTER(SHADER_PRESENT + 0x10 * L2) = 1;
	REGISTER(0x300) = 1; /* coherency */
}

/* A resume begins with a reset too, of a GPU that is off. */
static void reset(void)
{
	if (ready_ns[L2])
		truth_note("reset", "done", ktime_get_ns(), 0);
	else
		waking_ns = ktime_get_ns();
	slots_reset();
	counters_clear();
	clear_registers();
}

static void gpu_command(u32 command)
{
	switch (command) {
	case 1:
	case 2:
		reset();
		registers_raise(GPU_IRQ, BIT(8));
		break;
	case 3:
		counters_clear();
		break;
	case 4:
		counters_dump();
		registers_raise(GPU_IRQ, BIT(16));
		break;
	case 7:
	case 8:
		registers_raise(GPU_IRQ, BIT(17)); /* the caches are clean */
	}
}

static bool is_block_register(u32 offset, u32 base)
{
	return offset >= base && offset < base + 0x10 * BLOCKS && offset % 0x10 == 0;
}

/* The driver waits for the tiler last. */
static u32 read_ready(unsigned int block)
{
	if (!ready_ns[block] || ktime_get_ns() < ready_ns[block])
		return 0;
	if (block == TILER && waking_ns) {
		truth_note("power", "on", waking_ns, 0);
		waking_ns = 0;
	}
	return REGISTER(SHADER_PRESENT + 0x10 * block);
}

static u32 read_register(u32 offset)
{
	for (unsigned int line = 0; line < LINES; line++)
		if (offset == irq_bases[line] + IRQ_STATUS)
			return line_status(irq_bases[line]);
	if (is_block_register(offset, READY))
		return read_ready((offset - READY) / 0x10);
	if (offset == CYCLE_COUNT || offset == CYCLE_COUNT + 4)
		return ktime_get_ns() / NSEC_PER_USEC * NOMINAL_MHZ >> 8 * (offset - CYCLE_COUNT);
	return offset == JOB_SLOT_STATE ? slots_state() : REGISTER(offset);
}

static void write_register(u32 offset, u32 value)
{
	REGISTER(offset) = value;
	if (offset == GPU_COMMAND) {
		gpu_command(value);
	} else if (is_block_register(offset, POWER_ON)) {
		ready_ns[(offset - POWER_ON) / 0x10] =
			ktime_get_ns() +
			(offset == POWER_ON ? power_up_us * NSEC_PER_USEC : OTHER_BLOCKS_NS);
	} else if (is_block_register(offset, POWER_OFF)) {
		ready_ns[(offset - POWER_OFF) / 0x10] = 0;
		if (offset == POWER_OFF + 0x10 * L2)
			truth_note("power", "off", ktime_get_ns(), 0);
	} else if (offset >= SLOT(0) && offset < SLOT(SLOTS) && offset % 0x80 == SLOT_COMMAND) {
		slot_command((offset - SLOT(0)) / 0x80, value);
	} else if (offset >= SPACE(0) && offset < SPACE(SPACES) && offset % 0x40 == SPACE_COMMAND) {
		space_command((offset - SPACE(0)) / 0x40, value);
	}
	for (unsigned int line = 0; line < LINES; line++) {
		if (offset == irq_bases[line] + IRQ_CLEAR)
			REGISTER(irq_bases[line] + IRQ_RAW) &= ~value;
		if (offset == irq_bases[line] + IRQ_MASK)
			registers_raise(irq_bases[line], 0);
	}
	slots_start_next();
}

void __iomem *board_registers(void)
{
	return (void __iomem *)mali.registers;
}

u32 board_read(const volatile void __iomem *address)
{
	unsigned long offset = address - board_registers(), flags;
	u32 value;

	spin_lock_irqsave(&mali.lock, flags);
	value = offset < REGISTER_BYTES ? read_register(offset) : 0;
	spin_unlock_irqrestore(&mali.lock, flags);
	return value;
}

void board_write(u32 value, volatile void __iomem *address)
{
	unsigned long offset = address - board_registers(), flags;

	spin_lock_irqsave(&mali.lock, flags);
	if (offset < REGISTER_BYTES)
		write_register(offset, value);
	spin_unlock_irqrestore(&mali.lock, flags);
}

void registers_init(void)
{
	mali_timer_init(&irq_timer, interrupt);
	clear_registers();
}

void registers_exit(void)
{
	hrtimer_cancel(&irq_timer);
}
