// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* debugfs `mali0/gpu_memory`, as Rockchip's kbase prints it, for the first GPU. */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "sim.h"

static LIST_HEAD(contexts);
static struct dentry *folder;

static int gpu_memory_show(struct seq_file *file, void *unused)
{
	struct kbase_device *kbdev = file->private;
	const struct kbase_context *kctx;

	spin_lock_irq(&kbdev->hwaccess_lock);
	seq_printf(file, "<dev> <pages>\n%s %10llu\n", kbdev->devname, kbdev->pages);
	seq_puts(file, "  <kctx> <comm> <pid> <pages>\n");
	list_for_each_entry(kctx, &contexts, listed)
		seq_printf(file, "  kctx-0x%016x %-20s %-10d %10llu\n", kctx->id, kctx->comm,
			   kctx->tgid, kctx->pages);
	spin_unlock_irq(&kbdev->hwaccess_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(gpu_memory);

static void memory_note(const struct note *note)
{
	if (note->kind == NOTE_CONTEXT_OPENED && !note->kbdev->id)
		list_add(&note->kctx->listed, &contexts);
	else if (note->kind == NOTE_CONTEXT_CLOSED && !note->kbdev->id)
		list_del(&note->kctx->listed);
}

static int memory_load(struct kbase_device *first)
{
	folder = debugfs_create_dir(first->devname, NULL);
	debugfs_create_file("gpu_memory", 0444, folder, first, &gpu_memory_fops);
	return 0;
}

static void memory_unload(void)
{
	debugfs_remove_recursive(folder);
}

const struct family memory_family = {
	.note = memory_note,
	.load = memory_load,
	.unload = memory_unload,
};
