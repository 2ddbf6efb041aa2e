// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* /proc/gpusim: what the hardware really did, in the lines of the simulated kbase GPU. */
#include <linux/proc_fs.h>
#include <linux/vmalloc.h>

#include "schedsim.h"

#define LOG_BYTES (16 << 20)
#define LONGEST_LINE 256

static const char lost[] = "lost value=1\n";
static DEFINE_SPINLOCK(text_lock);
static char *text;
static size_t used;

static void write_line(const char *kind, const char *how, u32 value, const struct job *job)
{
	const struct context *owner = job->context;
	unsigned long flags;

	spin_lock_irqsave(&text_lock, flags);
	if (used + 2 * LONGEST_LINE <= LOG_BYTES)
		used += scnprintf(
			text + used, LONGEST_LINE,
			"%s how=%s gpu=0 slot=%u pid=%u uid=0 context=%u job=%u value=%u submit_ns=%llu start_ns=%llu end_ns=%llu comm=%*phN\n",
			kind, how, job->slot, owner ? owner->pid : 0, owner ? owner->id : 0,
			job->serial, value, job->submit_ns, job->start_ns, job->end_ns,
			owner ? (int)strlen(owner->comm) : 0, owner ? owner->comm : "");
	else if (used + LONGEST_LINE <= LOG_BYTES)
		used += scnprintf(text + used, LONGEST_LINE, lost);
	spin_unlock_irqrestore(&text_lock, flags);
}

void truth_run(const struct job *job)
{
	write_line("run", job->fails ? "fault" : "done", 0, job);
}

void truth_note(const char *kind, const char *how, u64 since_ns, u32 value)
{
	write_line(kind, how, value,
		   &(struct job){ .start_ns = since_ns, .end_ns = ktime_get_ns() });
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
