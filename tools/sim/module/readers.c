// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* kbase's two interfaces to its counters, kinstr_prfcnt and vinstr, over one ring of samples. */
#include <linux/anon_inodes.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "counters.h"

#define KINSTR_ENUMERATE 0xc0108038
#define KINSTR_SET_UP 0xc0108039
#define KINSTR_COMMAND 0x4010bf00
#define KINSTR_GET 0x8010bf01
#define KINSTR_PUT 0x4010bf10
#define VINSTR_SET_UP 0x40148008
#define VINSTR_VERSION 0x4004beff
#define VINSTR_LAYOUT 0x8004be00
#define VINSTR_SIZE 0x8004be01
#define VINSTR_DUMP 0x4004be10
#define VINSTR_PERIOD 0x4004be30
#define VINSTR_GET 0x8010be20
#define VINSTR_PUT 0x4010be21

#define RING 32
#define ITEM_WORDS 6
#define SHORTEST_PERIOD_NS (100 * NSEC_PER_USEC)

struct reader {
	counter_dump seen;
	struct kbase_device *kbdev; /* whose lock guards all of this */
	struct hrtimer timer;
	wait_queue_head_t filled;
	u64 masks[BLOCK_TYPES];
	u64 period_ns, sampled_ns, user_data;
	u64 written, read;
	u64 vinstr_buffers[RING][2];
	void *ring;
	u32 length, sample_size;
	bool kinstr, counting, stretched, lent;
};

static bool is_at_least(unsigned int job_manager, unsigned int csf)
{
	return counter_shape.major != 10 &&
	       counter_shape.minor >= (counter_shape.csf ? csf : job_manager);
}

static unsigned int instances(enum block_type type)
{
	return type == CORE   ? hweight32(counter_shape.core_mask) :
	       type == MEMORY ? counter_shape.slices :
				1;
}

/* The sample's item, the clock's, each block's, and the end. */
static unsigned int metadata_words(void)
{
	return (3 + 2 + instances(MEMORY) + instances(CORE)) * ITEM_WORDS;
}

static void write_metadata(struct reader *reader, u64 *item, u64 now_ns)
{
	u64 offset = (void *)(item + metadata_words()) - reader->ring;
	u64 numbers[BLOCK_TYPES] = { 0 }, state = is_at_least(42, 24) ? 7 : 0;
	const u64 first[] = { 0x2000,	       reader->sampled_ns, now_ns,
			      reader->written, reader->user_data,  reader->stretched,
			      0x2001,	       counter_shape.csf };
	unsigned int block;

	memcpy(item, first, sizeof(first));
	item += 2 * ITEM_WORDS;
	for (block = 0; block < counter_shape.blocks;
	     block++, offset += BLOCK_LENGTH * sizeof(u64)) {
		enum block_type type = counters_block_type(block);

		if (type == BLOCK_TYPES)
			continue;
		item[0] = 0x2002;
		item[1] = type | numbers[type]++ << 8 | state << 32;
		item[2] = offset;
		item += ITEM_WORDS;
	}
}

/* A full ring loses no counts: they go into the next sample. */
static int take_sample(struct reader *reader, bool periodic)
{
	u32 place = (u32)reader->written % reader->length, block, index;
	void *values = reader->ring + place * reader->sample_size;
	const counter_dump *totals = counters_read(reader->kbdev);
	u64 now_ns = ktime_get_raw_ns();

	if (reader->written - reader->read == reader->length - reader->kinstr) {
		reader->stretched = true;
		return -EBUSY;
	}
	if (reader->kinstr) {
		write_metadata(reader, values, now_ns);
		values += metadata_words() * sizeof(u64);
	}
	for (block = 0; block < counter_shape.blocks; block++) {
		enum block_type type = counters_block_type(block);

		for (index = BLOCK_HEADER; type < BLOCK_TYPES && index < BLOCK_LENGTH; index++) {
			u64 gain = (*totals)[block][index] - reader->seen[block][index];

			reader->seen[block][index] += gain;
			gain *= reader->masks[type] >> index & 1;
			if (reader->kinstr)
				((u64 *)values)[block * BLOCK_LENGTH + index] = gain;
			else
				((u32 *)values)[block * BLOCK_LENGTH + index] =
					min_t(u64, gain, U32_MAX);
		}
	}
	reader->vinstr_buffers[place][0] = now_ns;
	reader->vinstr_buffers[place][1] = periodic | (u64)place << 32;
	reader->sampled_ns = now_ns;
	reader->stretched = false;
	reader->written++;
	wake_up_interruptible(&reader->filled);
	return 0;
}

/* Ticks fall on multiples of the period. */
static void arm(struct reader *reader)
{
	if (reader->counting && reader->period_ns)
		sim_timer_start(&reader->timer, (div64_u64(ktime_get_ns(), reader->period_ns) + 1) *
							reader->period_ns);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct reader *reader = container_of(timer, struct reader, timer);

	spin_lock(&reader->kbdev->hwaccess_lock);
	if (reader->counting && reader->period_ns)
		take_sample(reader, true);
	arm(reader);
	spin_unlock(&reader->kbdev->hwaccess_lock);
	return HRTIMER_NORESTART;
}

static void start(struct reader *reader)
{
	memcpy(reader->seen, counters_read(reader->kbdev), sizeof(reader->seen));
	reader->sampled_ns = ktime_get_raw_ns();
	reader->counting = true;
	arm(reader);
}

static long obey(struct reader *reader, u16 command, u64 user_data)
{
	bool stops = command == 2;

	if (command < 1 || command > 3 ||
	    (command == 3 && (reader->period_ns || !reader->counting)))
		return -EINVAL;
	reader->user_data = user_data;
	if (command == 1) {
		start(reader);
		return 0;
	}
	reader->counting &= !stops;
	return take_sample(reader, false);
}

static long lend(struct reader *reader, u64 *words)
{
	u32 place = (u32)reader->read % reader->length;

	if (reader->read == reader->written)
		return reader->kinstr ? -EINVAL : -EAGAIN;
	if (reader->lent)
		return -EBUSY;
	reader->lent = true;
	words[0] = reader->kinstr ? reader->read : reader->vinstr_buffers[place][0];
	words[1] = reader->kinstr ? place * reader->sample_size : reader->vinstr_buffers[place][1];
	return 0;
}

static long serve(struct reader *reader, unsigned int command, unsigned long value, u64 *words)
{
	switch (command) {
	case KINSTR_COMMAND:
		return obey(reader, words[0], words[1]);
	case KINSTR_GET:
	case VINSTR_GET:
		return lend(reader, words);
	case KINSTR_PUT:
	case VINSTR_PUT:
		if (!reader->lent)
			return -EPERM;
		reader->lent = false;
		reader->read++;
		return 0;
	case VINSTR_VERSION:
	case VINSTR_LAYOUT:
	case VINSTR_SIZE:
		words[0] = command == VINSTR_SIZE   ? reader->sample_size :
			   command == VINSTR_LAYOUT ? 5 :
						      1;
		return 0;
	case VINSTR_DUMP:
		return take_sample(reader, false);
	case VINSTR_PERIOD:
		reader->period_ns = value ? max_t(u32, value, SHORTEST_PERIOD_NS) : 0;
		arm(reader);
		return 0;
	}
	return -EINVAL;
}

static long reader_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct reader *reader = file->private_data;
	bool answers = _IOC_DIR(command) & _IOC_READ || command == VINSTR_VERSION;
	u64 words[2] = { 0 };
	long result;

	if (_IOC_TYPE(command) != (reader->kinstr ? 0xbf : 0xbe) ||
	    _IOC_SIZE(command) > sizeof(words))
		return -EINVAL;
	if (command == KINSTR_COMMAND &&
	    copy_from_user(words, (void __user *)argument, sizeof(words)))
		return -EFAULT;
	spin_lock_irq(&reader->kbdev->hwaccess_lock);
	result = serve(reader, command, argument, words);
	spin_unlock_irq(&reader->kbdev->hwaccess_lock);
	if (!result && answers && copy_to_user((void __user *)argument, words, _IOC_SIZE(command)))
		return -EFAULT;
	return result;
}

static __poll_t reader_poll(struct file *file, poll_table *table)
{
	struct reader *reader = file->private_data;

	poll_wait(file, &reader->filled, table);
	return reader->read != reader->written ? EPOLLIN : 0;
}

static int reader_mmap(struct file *file, struct vm_area_struct *area)
{
	return remap_vmalloc_range(area, ((struct reader *)file->private_data)->ring,
				   area->vm_pgoff);
}

static int reader_free(struct reader *reader, int result)
{
	spin_lock_irq(&reader->kbdev->hwaccess_lock);
	reader->counting = false;
	spin_unlock_irq(&reader->kbdev->hwaccess_lock);
	hrtimer_cancel(&reader->timer);
	vfree(reader->ring);
	vfree(reader);
	return result;
}

static int reader_release(struct inode *inode, struct file *file)
{
	return reader_free(file->private_data, 0);
}

static const struct file_operations reader_ops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = reader_ioctl,
	.compat_ioctl = reader_ioctl,
	.poll = reader_poll,
	.mmap = reader_mmap,
	.release = reader_release,
};

static long enumerate(void __user *argument)
{
	/* The kinds of request, the clocks, each type of block, and an item of zeros. */
	u64 items[8][4] = { { 1, 1ULL << 32 }, { 1, 1ULL << 32 | 1 }, { 2, counter_shape.csf } };
	u64 list[2], type;

	for (type = 0; type < BLOCK_TYPES; type++) {
		items[3 + type][2] = items[3 + type][3] = U64_MAX;
		items[3 + type][1] = type | (u64)instances(type) << 32 | (u64)BLOCK_LENGTH << 48;
	}
	if (copy_from_user(list, argument, sizeof(list)))
		return -EFAULT;
	if (list[1] && list[0] >> 32 != ARRAY_SIZE(items))
		return -EINVAL;
	list[0] = sizeof(items[0]) | (u64)ARRAY_SIZE(items) << 32;
	if (list[1] && copy_to_user(u64_to_user_ptr(list[1]), items, sizeof(items)))
		return -EFAULT;
	return copy_to_user(argument, list, sizeof(list)) ? -EFAULT : 0;
}

static int configure_kinstr(struct reader *reader, void __user *argument)
{
	u64 list[2], requests[16][4];
	u32 count, i;

	if (copy_from_user(list, argument, sizeof(list)))
		return -EFAULT;
	count = (u32)list[0];
	if (count < 2 || count > ARRAY_SIZE(requests) || list[0] >> 32 != sizeof(requests[0]))
		return -EINVAL;
	if (copy_from_user(requests, u64_to_user_ptr(list[1]), count * sizeof(requests[0])))
		return -EFAULT;
	for (i = 0; i < count - 1; i++) {
		u16 type = requests[i][0], subject = requests[i][1];

		if (type == 0x1000)
			reader->period_ns =
				subject ? max_t(u32, requests[i][2], SHORTEST_PERIOD_NS) : 0;
		else if (type == 0x1001 && subject < BLOCK_TYPES)
			reader->masks[subject] = requests[i][2];
		else
			return -EINVAL;
	}
	reader->length = RING;
	reader->sample_size =
		(metadata_words() + counter_shape.blocks * BLOCK_LENGTH + counter_shape.csf) *
		sizeof(u64);
	list[0] = ITEM_WORDS * sizeof(u64) | (u64)RING * reader->sample_size << 32;
	return requests[i][0] ? -EINVAL : copy_to_user(argument, list, sizeof(list)) ? -EFAULT : 0;
}

static int configure_vinstr(struct reader *reader, void __user *argument)
{
	static const enum block_type order[] = { FRONT_END, CORE, TILER, MEMORY };
	u32 setup[5], i, index;

	if (copy_from_user(setup, argument, sizeof(setup)))
		return -EFAULT;
	if (!is_power_of_2(setup[0]) || setup[0] > RING)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(order); i++)
		for (index = 0; index < BLOCK_LENGTH; index++)
			reader->masks[order[i]] |= (u64)(setup[1 + i] >> index / 4 & 1) << index;
	reader->length = setup[0];
	reader->sample_size = counter_shape.blocks * BLOCK_LENGTH * sizeof(u32);
	return 0;
}

long readers_ioctl(struct kbase_device *kbdev, unsigned int command, void __user *argument)
{
	bool has_kinstr = is_at_least(34, 10), has_vinstr = !is_at_least(40, 21);
	struct reader *reader;
	int result;

	if (command == KINSTR_ENUMERATE && has_kinstr)
		return enumerate(argument);
	if (!(command == KINSTR_SET_UP && has_kinstr) && !(command == VINSTR_SET_UP && has_vinstr))
		return -ENOTTY;
	reader = vzalloc(sizeof(*reader));
	if (!reader)
		return -ENOMEM;
	reader->kbdev = kbdev;
	reader->kinstr = command == KINSTR_SET_UP;
	init_waitqueue_head(&reader->filled);
	sim_timer_init(&reader->timer, tick);
	result = (reader->kinstr ? configure_kinstr : configure_vinstr)(reader, argument);
	reader->ring = result ? NULL : vmalloc_user(reader->length * reader->sample_size);
	if (!reader->ring)
		return reader_free(reader, result ?: -ENOMEM);
	spin_lock_irq(&kbdev->hwaccess_lock);
	if (!reader->kinstr)
		start(reader);
	spin_unlock_irq(&kbdev->hwaccess_lock);
	result = anon_inode_getfd("[mali_counters]", &reader_ops, reader, O_RDONLY | O_CLOEXEC);
	return result < 0 ? reader_free(reader, result) : result;
}
