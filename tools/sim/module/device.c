// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The module: its devices, their contexts and ioctls, fences, and the list of event families. */
#include <linux/cred.h>
#include <linux/dma-fence.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/sync_file.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "sim.h"

#define CONTEXT_PAGES 256
#define MAX_WORK_NS (3600ULL * NSEC_PER_SEC)

static unsigned int gpus = 1;
module_param(gpus, uint, 0444);

/* Kbuild links some of these into each module. Where two hear one note, this is their order. */
extern const struct family ktrace_family __weak, csf_names_family __weak, csf_family __weak,
	gator_family __weak, gator_old_family __weak, sysgraph_family __weak, android_family __weak,
	mmu_family __weak, utgard_family __weak, kgsl_family __weak, exynos_family __weak,
	counters_family __weak, errors_family __weak, memory_family __weak, activity_family __weak;
static const struct family *families[] = {
	&ktrace_family,	  &csf_names_family, &csf_family,    &gator_family,  &gator_old_family,
	&sysgraph_family, &android_family,   &mmu_family,    &utgard_family, &kgsl_family,
	&exynos_family,	  &counters_family,  &errors_family, &memory_family, &activity_family,
};
static unsigned int family_count;

unsigned int sim_traits;
const char *sim_gpuinfo = "Mali-G52 4 cores r1p0 0x7402";
static struct kbase_device *devices[MAX_GPUS];
static unsigned int clock_mhz = NOMINAL_MHZ;

static void tell(const struct note *note)
{
	unsigned int i;

	for (i = 0; i < family_count; i++)
		families[i]->note(note);
}

void sim_note(struct kbase_device *kbdev, enum note_kind kind)
{
	tell(&(struct note){ kind, kbdev });
}

void sim_note_context(struct kbase_context *kctx, enum note_kind kind)
{
	tell(&(struct note){ kind, kctx->kbdev, kctx });
}

void sim_note_job(struct job *job, enum note_kind kind)
{
	tell(&(struct note){ kind, job->kctx->kbdev, job->kctx, job });
}

const struct playable *sim_playable(unsigned int index)
{
	const struct playable *playable;
	unsigned int i;

	for (i = 0; i < family_count; i++)
		for (playable = families[i]->playables; playable && playable->name; playable++)
			if (!index--)
				return playable;
	return NULL;
}

void sim_add_pages(struct kbase_context *kctx, s64 pages)
{
	kctx->pages += pages;
	kctx->kbdev->pages += pages;
	sim_note_context(kctx, NOTE_PAGES_CHANGED);
}

static const char *fence_driver_name(struct dma_fence *fence)
{
	return "mali";
}

static const char *fence_timeline_name(struct dma_fence *fence)
{
	return "mali.timeline";
}

static void fence_release(struct dma_fence *fence)
{
	dma_fence_free(fence);
	module_put(THIS_MODULE);
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_driver_name,
	.get_timeline_name = fence_timeline_name,
	.release = fence_release,
};

/* Gives the job a fence, and the caller a file for it. */
static int fence_attach(struct job *job, struct gpusim_job __user *request)
{
	static DEFINE_SPINLOCK(fence_lock);
	struct dma_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL);
	struct sync_file *sync;
	int fd;

	if (!fence)
		return -ENOMEM;
	__module_get(THIS_MODULE);
	dma_fence_init(fence, &fence_ops, &fence_lock, dma_fence_context_alloc(1), 1);
	job->fence = fence;
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		return fd;
	sync = put_user(fd, &request->fence_fd) ? NULL : sync_file_create(fence);
	if (!sync) {
		put_unused_fd(fd);
		return -ENOMEM;
	}
	fd_install(fd, sync->file);
	return 0;
}

static void job_free(struct job *job)
{
	struct kbase_context *kctx = job->kctx;
	spinlock_t *lock = &kctx->kbdev->hwaccess_lock;

	if (job->fence) {
		if (job->ending != END_DONE)
			dma_fence_set_error(job->fence, -EIO);
		dma_fence_signal(job->fence);
		dma_fence_put(job->fence);
	}
	spin_lock_irq(lock);
	__clear_bit(job->atom_id, kctx->atoms);
	kctx->outstanding--;
	wake_up_all(&kctx->posted);
	spin_unlock_irq(lock);
	kfree(job);
}

/* Hands a finished job back to its client. */
void sim_post(struct job *job)
{
	sim_note_job(job, NOTE_POSTED);
	job_free(job);
}

static bool job_is_valid(const struct gpusim_job *asked)
{
	return asked->slot < (sim_traits & TRAIT_ONE_SLOT ? 1 : GPUSIM_SLOTS) &&
	       asked->priority >= GPUSIM_LOW && asked->priority <= GPUSIM_HIGH &&
	       asked->work_ns <= MAX_WORK_NS && asked->fault_ns <= MAX_WORK_NS;
}

static long submit(struct kbase_context *kctx, struct gpusim_job __user *request)
{
	spinlock_t *lock = &kctx->kbdev->hwaccess_lock;
	struct gpusim_job asked;
	struct job *job;
	int error;

	if (copy_from_user(&asked, request, sizeof(asked)))
		return -EFAULT;
	if (!job_is_valid(&asked))
		return -EINVAL;
	job = kzalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return -ENOMEM;
	job->kctx = kctx;
	job->asked = asked;

	spin_lock_irq(lock);
	if (kctx->outstanding == GPUSIM_MAX_JOBS) {
		spin_unlock_irq(lock);
		kfree(job);
		return -EAGAIN;
	}
	/* The lowest free number, so that numbers come back at once, as a real client's do. */
	job->atom_id = find_next_zero_bit(kctx->atoms, GPUSIM_MAX_JOBS + 1, 1);
	__set_bit(job->atom_id, kctx->atoms);
	job->serial = ++kctx->submitted;
	kctx->outstanding++;
	spin_unlock_irq(lock);

	error = asked.flags & GPUSIM_FENCE ? fence_attach(job, request) : 0;
	if (error) {
		job_free(job);
		return error;
	}
	job->submit_ns = ktime_get_ns();
	sim_note_job(job, NOTE_ARRIVED);
	spin_lock_irq(lock);
	scheduler_add(job);
	spin_unlock_irq(lock);
	return 0;
}

static long context_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct kbase_context *kctx = file->private_data;
	unsigned int i;

	switch (command) {
	case GPUSIM_SUBMIT:
		return submit(kctx, (void __user *)argument);
	case GPUSIM_WAIT:
		return wait_event_interruptible(kctx->posted, kctx->outstanding <= argument);
	case GPUSIM_RESET:
		schedule_work(&kctx->kbdev->reset_work);
		flush_work(&kctx->kbdev->reset_work);
		return 0;
	case GPUSIM_FIND_EVENT:
		return play_find((void __user *)argument);
	case GPUSIM_PLAY:
		return play_events(kctx->kbdev, (void __user *)argument);
	}
	for (i = 0; i < family_count; i++)
		if (families[i]->ioctl)
			return families[i]->ioctl(kctx, command, (void __user *)argument);
	return -ENOTTY;
}

static int context_open(struct inode *inode, struct file *file)
{
	struct kbase_device *kbdev = container_of(file->private_data, struct kbase_device, mdev);
	struct kbase_context *kctx = kzalloc(sizeof(*kctx), GFP_KERNEL);
	int slot, level;

	if (!kctx)
		return -ENOMEM;
	kctx->kbdev = kbdev;
	kctx->tgid = current->tgid;
	kctx->pid = current->pid;
	kctx->uid = __kuid_val(current_euid());
	kctx->as_nr = -1;
	memcpy(kctx->comm, current->group_leader->comm, TASK_COMM_LEN);
	init_waitqueue_head(&kctx->posted);
	for (slot = 0; slot < GPUSIM_SLOTS; slot++) {
		for (level = 0; level < PRIORITIES; level++) {
			INIT_LIST_HEAD(&kctx->queues[slot][level].jobs);
			INIT_LIST_HEAD(&kctx->queues[slot][level].turn);
		}
	}
	file->private_data = kctx;

	spin_lock_irq(&kbdev->hwaccess_lock);
	kctx->id = kbdev->contexts_made++;
	sim_note_context(kctx, NOTE_CONTEXT_OPENED);
	/* A file opened for reading only plays events, and must add none of its own. */
	if (file->f_mode & FMODE_WRITE)
		sim_add_pages(kctx, CONTEXT_PAGES);
	spin_unlock_irq(&kbdev->hwaccess_lock);
	return 0;
}

static int context_release(struct inode *inode, struct file *file)
{
	struct kbase_context *kctx = file->private_data;
	struct kbase_device *kbdev = kctx->kbdev;

	spin_lock_irq(&kbdev->hwaccess_lock);
	scheduler_kill(kctx);
	wait_event_lock_irq(kctx->posted, !kctx->outstanding, kbdev->hwaccess_lock);
	if (kctx->as_nr >= 0) {
		sim_note_context(kctx, NOTE_SPACE_RELEASED);
		kbdev->as_to_kctx[kctx->as_nr] = NULL;
	}
	sim_note_context(kctx, NOTE_CONTEXT_CLOSED);
	if (kctx->pages)
		sim_add_pages(kctx, -kctx->pages);
	spin_unlock_irq(&kbdev->hwaccess_lock);
	kfree(kctx);
	return 0;
}

static const struct file_operations context_ops = {
	.owner = THIS_MODULE,
	.open = context_open,
	.release = context_release,
	.unlocked_ioctl = context_ioctl,
	.compat_ioctl = context_ioctl,
};

static int clock_set(const char *text, const struct kernel_param *parameter)
{
	unsigned int mhz, i;

	if (kstrtouint(text, 0, &mhz) || !mhz || mhz > 4000)
		return -EINVAL;
	clock_mhz = mhz;
	for (i = 0; i < MAX_GPUS && devices[i]; i++) {
		spin_lock_irq(&devices[i]->hwaccess_lock);
		scheduler_set_clock(devices[i], mhz);
		spin_unlock_irq(&devices[i]->hwaccess_lock);
	}
	return 0;
}

static const struct kernel_param_ops clock_ops = { .set = clock_set, .get = param_get_uint };
module_param_cb(clock_mhz, &clock_ops, &clock_mhz, 0644);

static ssize_t gpuinfo_show(struct device *device, struct device_attribute *attribute, char *text)
{
	return scnprintf(text, PAGE_SIZE, "%s\n", sim_gpuinfo);
}
static DEVICE_ATTR_RO(gpuinfo);

static int gpu_add(unsigned int id)
{
	struct kbase_device *kbdev = vzalloc(sizeof(*kbdev));
	bool is_kbase = !(sim_traits & TRAIT_NOT_KBASE);
	int error;

	if (!kbdev)
		return -ENOMEM;
	kbdev->id = id;
	kbdev->clock_mhz = clock_mhz;
	spin_lock_init(&kbdev->hwaccess_lock);
	scheduler_init(kbdev);
	power_init(kbdev);
	kbdev->parent = platform_device_register_simple(is_kbase ? "mali" : "gpusim", id, NULL, 0);
	error = PTR_ERR_OR_ZERO(kbdev->parent);
	if (error)
		goto free;
	if (is_kbase)
		error = device_create_file(&kbdev->parent->dev, &dev_attr_gpuinfo);
	if (error)
		goto unregister;

	if (is_kbase)
		snprintf(kbdev->devname, sizeof(kbdev->devname), "mali%u", id);
	else
		strscpy(kbdev->devname, "gpusim", sizeof(kbdev->devname));
	kbdev->mdev.minor = MISC_DYNAMIC_MINOR;
	kbdev->mdev.name = kbdev->devname;
	kbdev->mdev.fops = &context_ops;
	kbdev->mdev.parent = &kbdev->parent->dev;
	kbdev->mdev.mode = 0666;
	error = misc_register(&kbdev->mdev);
	if (error)
		goto unregister;
	devices[id] = kbdev;
	truth_clock(kbdev);
	return 0;

unregister:
	platform_device_unregister(kbdev->parent);
free:
	vfree(kbdev);
	return error;
}

static void sim_exit(void)
{
	unsigned int i;

	for (i = 0; i < MAX_GPUS && devices[i]; i++) {
		misc_deregister(&devices[i]->mdev);
		scheduler_stop(devices[i]);
		hrtimer_cancel(&devices[i]->power_timer);
	}
	for (i = 0; i < family_count; i++)
		if (families[i]->unload)
			families[i]->unload();
	kernel_param_lock(THIS_MODULE);
	for (i = 0; i < MAX_GPUS && devices[i]; i++) {
		platform_device_unregister(devices[i]->parent);
		vfree(devices[i]);
		devices[i] = NULL;
	}
	kernel_param_unlock(THIS_MODULE);
	truth_exit();
}

static int __init sim_init(void)
{
	unsigned int i;
	int error;

	for (i = 0; i < ARRAY_SIZE(families); i++) {
		const struct family *family = READ_ONCE(families[i]);

		if (!family)
			continue;
		families[family_count++] = family;
		sim_traits |= family->traits;
		sim_gpuinfo = family->gpuinfo ?: sim_gpuinfo;
	}
	if (!gpus || gpus > (sim_traits & TRAIT_NOT_KBASE ? 1 : MAX_GPUS))
		return -EINVAL;
	error = truth_init();
	if (error)
		return error;
	for (i = 0; i < gpus && !error; i++)
		error = gpu_add(i);
	for (i = 0; i < family_count && !error; i++)
		error = families[i]->load ? families[i]->load(devices[0]) : 0;
	if (error)
		sim_exit();
	return error;
}

module_init(sim_init);
module_exit(sim_exit);
MODULE_DESCRIPTION("A simulated GPU for testing gpu-top");
MODULE_LICENSE("Dual BSD/GPL");
