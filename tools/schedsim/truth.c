// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "truth.h"

#include <linux/proc_fs.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#define LOG_BYTES (16 << 20)
#define LONGEST_LINE 256

static const char lost[] = "lost value=1\n";
static DEFINE_SPINLOCK(text_lock);
static char *text;
static size_t used;

void truth_write(const char *kind, const char *how, const struct truth_job *job, u64 start_ns,
		 u64 end_ns, u32 value)
{
	const char *comm = job->comm ?: "";
	unsigned long flags;

	spin_lock_irqsave(&text_lock, flags);
	if (used + 2 * LONGEST_LINE <= LOG_BYTES)
		used += scnprintf(
			text + used, LONGEST_LINE,
			"%s how=%s gpu=0 slot=%u pid=%u uid=0 context=%u job=%u value=%u submit_ns=%llu start_ns=%llu end_ns=%llu comm=%*phN\n",
			kind, how, job->slot, job->pid, job->context, job->serial, value,
			job->submit_ns, start_ns, end_ns, (int)strlen(comm), comm);
	else if (used + LONGEST_LINE <= LOG_BYTES)
		used += scnprintf(text + used, LONGEST_LINE, lost);
	spin_unlock_irqrestore(&text_lock, flags);
}

void truth_note(const char *kind, const char *how, u64 since_ns, u32 value)
{
	truth_write(kind, how, &(struct truth_job){ 0 }, since_ns, ktime_get_ns(), value);
}

static ssize_t text_read(struct file *file, char __user *out, size_t size, loff_t *offset)
{
	return simple_read_from_buffer(out, size, offset, text, READ_ONCE(used));
}

int truth_init(void)
{
	static const struct proc_ops ops = { .proc_read = text_read, .proc_lseek = default_llseek };

	text = vmalloc(LOG_BYTES);
	if (text && proc_create("gpusim", 0444, NULL, &ops))
		return 0;
	vfree(text);
	return -ENOMEM;
}

void truth_exit(void)
{
	remove_proc_entry("gpusim", NULL);
	vfree(text);
}
