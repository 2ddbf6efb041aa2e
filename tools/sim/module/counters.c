// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the hardware counts while jobs run, and the calls by which kbase describes the GPU. */
#include <linux/math64.h>
#include <linux/moduleparam.h>
#include <linux/uaccess.h>

#include "counters.h"

#define CHECK_JOB_MANAGER 0xc0048000
#define CHECK_CSF 0xc0048034
#define CHECK_LEGACY 0xc0108000
#define SET_FLAGS 0x40048001
#define GET_PROPERTIES 0x40108003

/* Of a fragment job that does not say how many it draws. */
#define TILE_NS 1667

static unsigned int core_mask, interface_minor, stall_percent = 5;
module_param(core_mask, uint, 0444);
module_param(interface_minor, uint, 0444);
module_param(stall_percent, uint, 0644);

struct counter_shape counter_shape;

static struct counting {
	counter_dump totals;
	struct kbase_device *kbdev;
	struct job *running[GPUSIM_SLOTS];
	u64 until_ns;
	unsigned int clock_mhz;
} countings[MAX_GPUS];

enum block_type counters_block_type(unsigned int block)
{
	unsigned int first_core = 2 + counter_shape.slices;

	if (block < first_core)
		return min(block, (unsigned int)MEMORY);
	return counter_shape.core_mask >> (block - first_core) & 1 ? CORE : BLOCK_TYPES;
}

/* Shares an amount among the blocks of a type. */
static void count(struct counting *counting, enum block_type type, unsigned int index, u64 amount)
{
	unsigned int left = type == CORE   ? hweight32(counter_shape.core_mask) :
			    type == MEMORY ? counter_shape.slices :
					     1;
	unsigned int block;

	for (block = 0; left; block++) {
		u64 part = div_u64(amount, left);

		if (counters_block_type(block) != type)
			continue;
		counting->totals[block][index] += part;
		amount -= part;
		left--;
	}
}

/* The part of a job's `total` that its work up to `done_ns` adds. */
static u64 part_of(const struct job *job, u64 done_ns, u64 total)
{
	return mul_u64_u64_div_u64(total, done_ns, job->whole_ns) -
	       mul_u64_u64_div_u64(total, job->counted_ns, job->whole_ns);
}

static u64 percent(u64 amount, unsigned int share)
{
	return div_u64(amount * share, 100);
}

static void count_fragments(struct counting *counting, const struct job *job, u64 done_ns,
			    u64 core_cycles)
{
	u64 all = job->asked.tiles ?: div_u64(job->whole_ns, TILE_NS);
	bool csf = counter_shape.csf;

	/* A task has 32 by 32 pixels, and so has a tile under CSF. One in five is not written. */
	count(counting, FRONT_END, csf ? 34 : 9, part_of(job, done_ns, csf ? all : all / 4));
	count(counting, CORE, 18, part_of(job, done_ns, all));
	count(counting, CORE, 19, part_of(job, done_ns, div_u64(csf ? 4 * all : all, 5)));
	count(counting, MEMORY, 47, part_of(job, done_ns, percent(all * (csf ? 256 : 64), 80)));
	count(counting, CORE, 4, core_cycles);
	/* A G71 and a G52 keep their texture cycles in places of their own. */
	count(counting, CORE,
	      csf			       ? 39 :
	      sim_traits & TRAIT_OLD_SCHEDULER ? 40 :
						 43,
	      percent(core_cycles, 35));
}

static void count_geometry(struct counting *counting, u64 cycles, u64 core_cycles)
{
	count(counting, TILER, 4, percent(cycles, 40));
	count(counting, TILER, 11, percent(cycles, 2));
	count(counting, TILER, 12, percent(cycles, 2));
	count(counting, TILER, 13, percent(cycles, 1));
	count(counting, MEMORY, 47, percent(cycles, 3));
	count(counting, CORE, 22, core_cycles);
}

static void count_work(struct counting *counting, struct job *job, u64 done_ns)
{
	static const u8 queues[2][GPUSIM_SLOTS] = { { 10, 18, 26 }, { 32, 16, 24 } };
	unsigned int slot = job->asked.slot, queue = queues[counter_shape.csf][slot];
	u64 cycles, core_cycles;

	if (done_ns <= job->counted_ns)
		return;
	cycles = part_of(job, done_ns, div_u64(job->whole_ns * NOMINAL_MHZ, 1000));
	core_cycles = percent(cycles * hweight32(counter_shape.core_mask), slot ? 25 : 70);
	count(counting, FRONT_END, queue, cycles);
	count(counting, FRONT_END, counter_shape.csf ? queue + 1 : queue - 2, !job->counted_ns);
	count(counting, CORE, 26, core_cycles);
	count(counting, CORE, 28, percent(core_cycles, 60));
	count(counting, CORE, 44, percent(core_cycles, slot ? 30 : 10));
	count(counting, MEMORY, 32, percent(cycles, 12));
	count(counting, MEMORY, 33, percent(cycles * counter_shape.slices, stall_percent));
	count(counting, MEMORY, 48, percent(cycles * counter_shape.slices, stall_percent / 2));
	if (slot == 0)
		count_fragments(counting, job, done_ns, core_cycles);
	else if (slot == 1)
		count_geometry(counting, cycles, core_cycles);
	job->counted_ns = done_ns;
}

static struct counting *catch_up(struct kbase_device *kbdev)
{
	struct counting *counting = &countings[kbdev->id];
	u64 now_ns = ktime_get_ns(), clocked = (now_ns - counting->until_ns) * counting->clock_mhz;
	bool active = false;
	unsigned int slot;

	for (slot = 0; slot < GPUSIM_SLOTS; slot++) {
		struct job *job = counting->running[slot];

		active |= !!job;
		if (job && !kbdev->slots[slot].stalled)
			count_work(counting, job,
				   min(job->whole_ns,
				       job->counted_ns + div_u64(clocked, NOMINAL_MHZ)));
	}
	if (active)
		count(counting, FRONT_END, counter_shape.csf ? 4 : 6, div_u64(clocked, 1000));
	counting->kbdev = kbdev;
	counting->until_ns = now_ns;
	counting->clock_mhz = kbdev->clock_mhz;
	return counting;
}

const counter_dump *counters_read(struct kbase_device *kbdev)
{
	return &catch_up(kbdev)->totals;
}

static void counters_note(const struct note *note)
{
	struct job *job = note->job;

	switch (note->kind) {
	case NOTE_ARRIVED:
		job->whole_ns = job->asked.work_ns;
		break;
	case NOTE_RUN_BEGAN:
		catch_up(note->kbdev)->running[job->asked.slot] = job;
		break;
	case NOTE_RUN_ENDED:
		catch_up(note->kbdev)->running[job->asked.slot] = NULL;
		if (job->ending == END_DONE)
			count_work(&countings[note->kbdev->id], job, job->whole_ns);
		break;
	case NOTE_CLOCK_CHANGED:
		catch_up(note->kbdev);
		break;
	default:
		break;
	}
}

/* Every counter of the first GPU gains this much, and a number that tells its place. */
static int inject(const char *text, const struct kernel_param *parameter)
{
	struct counting *counting = &countings[0];
	unsigned int block, index;
	u64 base;

	if (kstrtoull(text, 0, &base) || !counting->kbdev)
		return -EINVAL;
	spin_lock_irq(&counting->kbdev->hwaccess_lock);
	for (block = 0; block < counter_shape.blocks; block++) {
		enum block_type type = counters_block_type(block);
		unsigned int place =
			type < MEMORY ? 0 : block - 2 - (type == CORE) * counter_shape.slices;

		for (index = BLOCK_HEADER; type < BLOCK_TYPES && index < BLOCK_LENGTH; index++)
			counting->totals[block][index] +=
				base + 1000000 * type + 1000 * place + index;
	}
	spin_unlock_irq(&counting->kbdev->hwaccess_lock);
	return 0;
}

static const struct kernel_param_ops inject_ops = { .set = inject };
module_param_cb(inject, &inject_ops, NULL, 0200);

static long get_properties(void __user *argument)
{
	u32 product = simple_strtoul(strrchr(sim_gpuinfo, ' ') + 1, NULL, 16);
	/* Each key is an id, and 2 for a value of four bytes. The bus has 128 bits. */
	const u32 list[] = {
		1 << 2 | 2,	      product,	   15 << 2 | 2,
		counter_shape.slices, 25 << 2 | 2, counter_shape.core_mask,
		29 << 2 | 2,	      0x07110206,  55 << 2 | 2,
		product << 16,	      62 << 2 | 2, 1,
	};
	struct {
		u64 buffer;
		u32 size, flags;
	} query;

	if (copy_from_user(&query, argument, sizeof(query)))
		return -EFAULT;
	if (query.flags || (query.size && query.size < sizeof(list)))
		return -EINVAL;
	if (query.size && copy_to_user(u64_to_user_ptr(query.buffer), list, sizeof(list)))
		return -EFAULT;
	return sizeof(list);
}

static long counters_ioctl(struct kbase_context *kctx, unsigned int command, void __user *argument)
{
	switch (command) {
	case CHECK_JOB_MANAGER:
	case CHECK_CSF:
	case CHECK_LEGACY:
		if (command != (counter_shape.csf ? CHECK_CSF : CHECK_JOB_MANAGER))
			return -EPERM;
		return put_user(counter_shape.major | counter_shape.minor << 16,
				(u32 __user *)argument);
	case SET_FLAGS:
		return 0;
	case GET_PROPERTIES:
		return get_properties(argument);
	default:
		return readers_ioctl(kctx->kbdev, command, argument);
	}
}

static int counters_load(struct kbase_device *first)
{
	bool csf = sim_traits & TRAIT_FIRMWARE, old = sim_traits & TRAIT_OLD_SCHEDULER;

	counter_shape = (struct counter_shape){
		.core_mask = core_mask	 ?:
				     csf ? 0x50005 :
					   0xf,
		.slices = csf ? 4 : 1,
		.major = csf ? 1 :
			 old ? 10 :
			       11,
		.minor = interface_minor ?:
				 csf	 ? 32 :
			 old		 ? 6 :
					   48,
		.csf = csf,
	};
	counter_shape.blocks = 2 + counter_shape.slices + fls(counter_shape.core_mask);
	countings[0].kbdev = first;
	return counter_shape.blocks > MAX_BLOCKS ? -EINVAL : 0;
}

static void counters_unload(void)
{
	kernel_param_lock(THIS_MODULE);
	countings[0].kbdev = NULL;
	kernel_param_unlock(THIS_MODULE);
}

const struct family counters_family = {
	.note = counters_note,
	.ioctl = counters_ioctl,
	.load = counters_load,
	.unload = counters_unload,
};
