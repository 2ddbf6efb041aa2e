// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* /proc/gpusim: what the hardware really did, one line each. Writing to it empties it. */
#include <linux/moduleparam.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>

#include "sim.h"

static unsigned int log_entries = 65536;
module_param(log_entries, uint, 0444);

struct entry {
	const char *kind;
	const char *how;
	u64 submit_ns;
	u64 start_ns;
	u64 end_ns;
	u32 gpu;
	u32 slot;
	u32 pid;
	u32 uid;
	u32 context;
	u32 job;
	u32 value;
	char comm[TASK_COMM_LEN];
};

static DEFINE_SPINLOCK(log_lock);
static struct entry *entries;
static unsigned int logged; /* above log_entries once some are lost */

static void append(const struct entry *entry)
{
	unsigned long flags;

	spin_lock_irqsave(&log_lock, flags);
	if (logged < log_entries)
		entries[logged] = *entry;
	smp_store_release(&logged, logged + 1);
	spin_unlock_irqrestore(&log_lock, flags);
}

static void append_owned(struct entry *entry, const struct kbase_context *kctx)
{
	entry->gpu = kctx->kbdev->id;
	entry->pid = kctx->tgid;
	entry->uid = kctx->uid;
	entry->context = kctx->id;
	memcpy(entry->comm, kctx->comm, TASK_COMM_LEN);
	append(entry);
}

static void append_job(struct entry *entry, const struct job *job)
{
	entry->slot = job->asked.slot;
	entry->job = job->serial;
	entry->submit_ns = job->submit_ns;
	append_owned(entry, job->kctx);
}

void truth_run(const struct job *job, u64 end_ns)
{
	static const char *const endings[] = { "done", "fault", "soft-stop", "hard-stop", "reset" };
	struct entry entry = { "run", endings[job->ending], 0, job->start_ns, end_ns };

	append_job(&entry, job);
}

void truth_fault(const struct job *job, u64 since_ns)
{
	struct entry entry = { "fault", "grow", 0, since_ns, ktime_get_ns() };

	entry.value = job->asked.fault_pages;
	append_job(&entry, job);
}

/* A CSF group's stay in a firmware slot, or its wait for one, has just ended. */
void truth_group(const struct kbase_context *kctx, bool resident)
{
	struct entry entry = { "group", resident ? "resident" : "waiting", 0, kctx->group.since_ns,
			       ktime_get_ns() };

	append_owned(&entry, kctx);
}

void truth_power(const struct kbase_device *kbdev)
{
	append(&(struct entry){ "power", kbdev->power == POWER_ON ? "on" : "off", 0,
				kbdev->power_asked_ns, ktime_get_ns(), kbdev->id });
}

void truth_clock(const struct kbase_device *kbdev)
{
	u64 now_ns = ktime_get_ns();

	append(&(struct entry){ "clock", "set", 0, now_ns, now_ns, kbdev->id,
				.value = kbdev->clock_mhz });
}

static void *log_start(struct seq_file *file, loff_t *position)
{
	if (*position >= smp_load_acquire(&logged) || *position > log_entries)
		return NULL;
	return &entries[*position];
}

static void *log_next(struct seq_file *file, void *entry, loff_t *position)
{
	++*position;
	return log_start(file, position);
}

static void log_stop(struct seq_file *file, void *entry)
{
}

static int log_show(struct seq_file *file, void *item)
{
	const struct entry *entry = item;

	if (entry == &entries[log_entries]) {
		seq_printf(file, "lost value=%u\n", logged - log_entries);
		return 0;
	}
	seq_printf(
		file,
		"%s how=%s gpu=%u slot=%u pid=%u uid=%u context=%u job=%u value=%u submit_ns=%llu start_ns=%llu end_ns=%llu comm=",
		entry->kind, entry->how, entry->gpu, entry->slot, entry->pid, entry->uid,
		entry->context, entry->job, entry->value, entry->submit_ns, entry->start_ns,
		entry->end_ns);
	/* In hex, as a name may hold any byte. */
	seq_printf(file, "%*phN\n", (int)strnlen(entry->comm, TASK_COMM_LEN), entry->comm);
	return 0;
}

static int log_open(struct inode *inode, struct file *file)
{
	static const struct seq_operations walk = {
		.start = log_start,
		.next = log_next,
		.stop = log_stop,
		.show = log_show,
	};

	return seq_open(file, &walk);
}

static ssize_t log_clear(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	spin_lock_irq(&log_lock);
	logged = 0;
	spin_unlock_irq(&log_lock);
	return size;
}

int truth_init(void)
{
	static const struct proc_ops ops = {
		.proc_open = log_open,
		.proc_read = seq_read,
		.proc_write = log_clear,
		.proc_lseek = seq_lseek,
		.proc_release = seq_release,
	};

	entries = vmalloc(array_size(log_entries, sizeof(*entries)));
	if (entries && proc_create("gpusim", 0644, NULL, &ops))
		return 0;
	vfree(entries);
	return -ENOMEM;
}

void truth_exit(void)
{
	remove_proc_entry("gpusim", NULL);
	vfree(entries);
}
