// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Gives the loaded vkms the habits of a vendor's display driver. See ../README.md. */
#include <drm/drm_atomic.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_self_refresh_helper.h>
#include <drm/drm_vblank.h>
#include <drm/drm_vblank_work.h>
#include <linux/file.h>
#include <linux/module.h>

#define REST_AFTER_MS 50

static char *quirk = "";
module_param(quirk, charp, 0444);

static struct drm_device *device;
static struct drm_crtc *crtc;
static const struct drm_mode_config_funcs *vkms_config;
static const struct drm_crtc_helper_funcs *vkms_crtc;
static struct drm_mode_config_funcs config;
static struct drm_crtc_helper_funcs helpers;

static struct drm_pending_vblank_event *held;
static struct drm_vblank_work sender;
static struct delayed_work rester;

static int commit_eventless(struct drm_device *dev, struct drm_atomic_state *state, bool nonblock)
{
	int error = drm_atomic_helper_prepare_planes(dev, state) ?:
			    drm_atomic_helper_swap_state(state, false);

	if (error)
		return error;
	drm_atomic_helper_commit_modeset_disables(dev, state);
	drm_atomic_helper_commit_planes(dev, state, 0);
	drm_atomic_helper_commit_modeset_enables(dev, state);
	drm_atomic_helper_wait_for_vblanks(dev, state);
	drm_atomic_helper_cleanup_planes(dev, state);
	return 0;
}

struct handed {
	struct work_struct work;
	struct drm_atomic_state *state;
	bool nonblock;
	int error;
};

static void commit_handed(struct work_struct *work)
{
	struct handed *handed = container_of(work, struct handed, work);

	handed->error = vkms_config->atomic_commit(device, handed->state, handed->nonblock);
}

/* To a probe, a commit that another task carries out is one whose request it never saw. */
static int commit_elsewhere(struct drm_device *dev, struct drm_atomic_state *state, bool nonblock)
{
	struct handed handed = { .state = state, .nonblock = nonblock };

	INIT_WORK_ONSTACK(&handed.work, commit_handed);
	schedule_work(&handed.work);
	flush_work(&handed.work);
	destroy_work_on_stack(&handed.work);
	return handed.error;
}

static void send_held(struct kthread_work *work)
{
	spin_lock_irq(&device->event_lock);
	if (held)
		drm_send_event_locked(device, &held->base);
	held = NULL;
	spin_unlock_irq(&device->event_lock);
}

static void flush_holding(struct drm_crtc *unused, struct drm_atomic_state *state)
{
	bool holds = crtc->state->event && !drm_atomic_crtc_needs_modeset(crtc->state);

	if (holds)
		held = xchg(&crtc->state->event, NULL);
	vkms_crtc->atomic_flush(crtc, state);
	if (holds)
		drm_vblank_work_schedule(&sender, drm_crtc_vblank_count(crtc) + 1, true);
}

static void rest(struct work_struct *work)
{
	struct drm_atomic_state *state = drm_atomic_state_alloc(device);
	struct drm_modeset_acquire_ctx context;
	struct drm_crtc_state *next;
	int error;

	if (!state)
		return;
	DRM_MODESET_LOCK_ALL_BEGIN(device, context, 0, error);
	state->acquire_ctx = &context;
	next = drm_atomic_get_crtc_state(state, crtc);
	if (!IS_ERR(next) && crtc->state->active) {
		next->active = false;
		next->self_refresh_active = true;
		error = drm_atomic_commit(state);
	}
	DRM_MODESET_LOCK_ALL_END(device, context, error);
	drm_atomic_state_put(state);
}

static void flush_then_rest(struct drm_crtc *unused, struct drm_atomic_state *state)
{
	vkms_crtc->atomic_flush(crtc, state);
	if (crtc->state->active)
		mod_delayed_work(system_wq, &rester, msecs_to_jiffies(REST_AFTER_MS));
}

static int find_vkms(void)
{
	struct file *file = filp_open("/dev/dri/card0", O_RDONLY, 0);

	if (IS_ERR(file))
		return PTR_ERR(file);
	device = ((struct drm_file *)file->private_data)->minor->dev;
	fput(file);
	if (strcmp(device->driver->name, "vkms"))
		return -ENODEV;
	crtc = drm_crtc_from_index(device, 0);
	return 0;
}

static int __init quirks_init(void)
{
	int error = find_vkms();

	if (error)
		return error;
	vkms_config = device->mode_config.funcs;
	vkms_crtc = crtc->helper_private;
	config = *vkms_config;
	helpers = *vkms_crtc;
	drm_vblank_work_init(&sender, crtc, send_held);
	INIT_DELAYED_WORK(&rester, rest);
	if (!strcmp(quirk, "eventless")) {
		config.atomic_commit = commit_eventless;
	} else if (!strcmp(quirk, "inlined")) {
		config.atomic_commit = commit_elsewhere;
	} else if (!strcmp(quirk, "own-send")) {
		helpers.atomic_flush = flush_holding;
	} else if (!strcmp(quirk, "self-refresh")) {
		helpers.atomic_flush = flush_then_rest;
		error = drm_self_refresh_helper_init(crtc);
	} else {
		error = -EINVAL;
	}
	if (error)
		return error;
	device->mode_config.funcs = &config;
	crtc->helper_private = &helpers;
	return 0;
}

static void __exit quirks_exit(void)
{
	device->mode_config.funcs = vkms_config;
	crtc->helper_private = vkms_crtc;
	cancel_delayed_work_sync(&rester);
	drm_vblank_work_flush(&sender);
	drm_self_refresh_helper_cleanup(crtc);
}

module_init(quirks_init);
module_exit(quirks_exit);
MODULE_DESCRIPTION("Habits of vendors' display drivers, for vkms");
MODULE_LICENSE("Dual BSD/GPL");
