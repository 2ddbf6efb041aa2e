// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Finds a virtual display, sets its mode, and flips it. */
#include "screen.h"

#include <drm_fourcc.h>
#include <string.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

#include "../sim/client/client.h"

#define SIDE 64
#define TOTAL 100 /* a side with its blanking */
#define MAX_CARDS 8

static int open_card(const char *driver)
{
	/* A real display is never taken over. */
	if (strcmp(driver, "vkms") != 0 && strcmp(driver, "virtio_gpu") != 0)
		return complain(-EINVAL, "driver=%s is neither vkms nor virtio_gpu", driver);
	for (int card = 0; card < MAX_CARDS; card++) {
		drmVersion *version;
		char path[32];
		bool found;
		int fd;

		snprintf(path, sizeof(path), "/dev/dri/card%d", card);
		fd = open(path, O_RDWR | O_CLOEXEC);
		if (fd < 0)
			continue;
		version = drmGetVersion(fd);
		found = version && !strcmp(version->name, driver);
		drmFreeVersion(version);
		if (found)
			return fd;
		close(fd);
	}
	return complain(-ENODEV, "%s (is its module loaded?)", driver);
}

/* A property's id, or 0. */
static uint32_t property_id(int fd, uint32_t object, const char *name, uint64_t *value)
{
	drmModeObjectProperties *all = drmModeObjectGetProperties(fd, object, DRM_MODE_OBJECT_ANY);
	uint32_t id = 0;

	for (uint32_t i = 0; all && !id && i < all->count_props; i++) {
		drmModePropertyRes *property = drmModeGetProperty(fd, all->props[i]);

		if (property && !strcmp(property->name, name)) {
			id = property->prop_id;
			*value = all->prop_values[i];
		}
		drmModeFreeProperty(property);
	}
	drmModeFreeObjectProperties(all);
	return id;
}

/* Each property is looked up once: all objects of a card share its id. */
static void set(const struct screen *screen, drmModeAtomicReq *request, uint32_t object,
		const char *name, uint64_t value)
{
	static struct {
		const char *name;
		uint32_t id;
	} known[32];
	uint64_t old;
	size_t i = 0;

	while (known[i].name && strcmp(known[i].name, name) != 0)
		i++;
	if (!known[i].name) {
		known[i].name = name;
		known[i].id = property_id(screen->fd, object, name, &old);
	}
	drmModeAtomicAddProperty(request, object, known[i].id, value);
}

static int make_buffer(int fd, uint32_t format, uint32_t *id)
{
	uint32_t handles[4] = { 0 }, pitches[4] = { 0 }, offsets[4] = { 0 };
	uint64_t size;
	int error = drmModeCreateDumbBuffer(fd, SIDE, SIDE, 32, 0, handles, pitches, &size);

	return error ? error :
		       drmModeAddFB2(fd, SIDE, SIDE, format, handles, pitches, offsets, id, 0);
}

static int find_plane(int fd, unsigned int crtc_index, uint64_t type, uint32_t *id)
{
	drmModePlaneRes *all = drmModeGetPlaneResources(fd);

	for (uint32_t i = 0; all && !*id && i < all->count_planes; i++) {
		drmModePlane *plane = drmModeGetPlane(fd, all->planes[i]);
		uint64_t its_type;

		if (plane && plane->possible_crtcs >> crtc_index & 1 &&
		    property_id(fd, plane->plane_id, "type", &its_type) && its_type == type)
			*id = plane->plane_id;
		drmModeFreePlane(plane);
	}
	drmModeFreePlaneResources(all);
	return *id ? 0 : -ENOENT;
}

static int open_head(struct screen *screen, const drmModeRes *resources, unsigned int index)
{
	struct head *head = &screen->heads[index];
	int error = 0;

	if ((int)index >= resources->count_crtcs || (int)index >= resources->count_connectors)
		return complain(-ENOENT, "CRTC %u", index);
	head->crtc = resources->crtcs[index];
	head->connector = resources->connectors[index];
	for (unsigned int plane = 0; !error && plane < screen->plane_count; plane++) {
		error = find_plane(screen->fd, index,
				   plane ? DRM_PLANE_TYPE_CURSOR : DRM_PLANE_TYPE_PRIMARY,
				   &head->planes[plane]);
		for (unsigned int i = 0; !error && i < SCREEN_BUFFERS; i++)
			error = make_buffer(screen->fd,
					    plane ? DRM_FORMAT_ARGB8888 : DRM_FORMAT_XRGB8888,
					    &head->buffers[plane][i]);
	}
	return error ? complain(error, "the planes and buffers of CRTC %u", index) : 0;
}

int screen_open(struct screen *screen, const char *driver, unsigned int crtcs, unsigned int planes)
{
	drmModeRes *resources;
	int error = 0;

	if (!crtcs || crtcs > SCREEN_CRTCS || !planes || planes > SCREEN_PLANES)
		return complain(-ERANGE, "crtcs and planes are 1 or 2");
	*screen = (struct screen){ open_card(driver), crtcs, planes };
	if (screen->fd < 0)
		return screen->fd;
	if (drmSetClientCap(screen->fd, DRM_CLIENT_CAP_ATOMIC, 1))
		return complain(-errno, "atomic mode setting");
	/* Newer kernels hide a virtual machine's cursor plane from clients that do not ask. */
	(void)drmSetClientCap(screen->fd, 6 /* DRM_CLIENT_CAP_CURSOR_PLANE_HOTSPOT */, 1);
	resources = drmModeGetResources(screen->fd);
	if (!resources)
		return complain(-errno, "the card's resources");
	for (unsigned int i = 0; !error && i < crtcs; i++)
		error = open_head(screen, resources, i);
	drmModeFreeResources(resources);
	return error;
}

static void place_plane(const struct screen *screen, drmModeAtomicReq *request,
			const struct head *head, unsigned int number, bool on)
{
	uint32_t plane = head->planes[number];

	set(screen, request, plane, "FB_ID", on ? head->buffers[number][screen->front] : 0);
	set(screen, request, plane, "CRTC_ID", on ? head->crtc : 0);
	set(screen, request, plane, "SRC_W", SIDE << 16);
	set(screen, request, plane, "SRC_H", SIDE << 16);
	set(screen, request, plane, "CRTC_W", SIDE);
	set(screen, request, plane, "CRTC_H", SIDE);
}

int screen_set_rate(struct screen *screen, uint64_t hertz)
{
	drmModeModeInfo mode = {
		.clock = hertz * TOTAL * TOTAL / 1000,
		.hdisplay = SIDE,
		.hsync_start = SIDE + 8,
		.hsync_end = SIDE + 16,
		.htotal = TOTAL,
		.vdisplay = SIDE,
		.vsync_start = SIDE + 8,
		.vsync_end = SIDE + 16,
		.vtotal = TOTAL,
		.name = "kmsflip",
	};
	drmModeAtomicReq *request;
	uint32_t blob = 0;
	int error;

	if (hertz == screen->hertz)
		return 0;
	error = hertz ? drmModeCreatePropertyBlob(screen->fd, &mode, sizeof(mode), &blob) : 0;
	if (error)
		return complain(error, "a mode of %llu Hz", (unsigned long long)hertz);
	request = drmModeAtomicAlloc();
	for (const struct head *head = screen->heads; head < screen->heads + screen->head_count;
	     head++) {
		set(screen, request, head->crtc, "MODE_ID", blob);
		set(screen, request, head->crtc, "ACTIVE", hertz != 0);
		set(screen, request, head->connector, "CRTC_ID", hertz ? head->crtc : 0);
		for (unsigned int plane = 0; plane < screen->plane_count; plane++)
			place_plane(screen, request, head, plane, hertz != 0);
	}
	error = drmModeAtomicCommit(screen->fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
	drmModeAtomicFree(request);
	if (blob)
		drmModeDestroyPropertyBlob(screen->fd, blob);
	screen->hertz = hertz;
	return error ? complain(error, "setting %llu Hz", (unsigned long long)hertz) : 0;
}

static int commit_atomic(struct screen *screen, enum commit_style style, int fence)
{
	drmModeAtomicReq *request = drmModeAtomicAlloc();
	uint32_t flags = DRM_MODE_PAGE_FLIP_EVENT;
	int error;

	for (const struct head *head = screen->heads; head < screen->heads + screen->head_count;
	     head++)
		for (unsigned int plane = 0; plane < screen->plane_count; plane++)
			if (style == COMMIT_POINTER && plane)
				set(screen, request, head->planes[plane], "CRTC_X",
				    screen->sequence % (SIDE - 1) + 1);
			else if (style != COMMIT_POINTER)
				set(screen, request, head->planes[plane], "FB_ID",
				    head->buffers[plane][!screen->front]);
	if (fence >= 0)
		set(screen, request, screen->heads->planes[0], "IN_FENCE_FD", (uint64_t)fence);
	if (style == COMMIT_INVALID)
		set(screen, request, screen->heads->planes[0], "SRC_W", 2 * SIDE << 16);
	if (style == COMMIT_TEST_ONLY)
		flags = DRM_MODE_ATOMIC_TEST_ONLY;
	else if (style == COMMIT_EVENTLESS)
		flags = 0;
	else if (style != COMMIT_BLOCKING)
		flags |= DRM_MODE_ATOMIC_NONBLOCK;
	error = drmModeAtomicCommit(screen->fd, request, flags, screen);
	drmModeAtomicFree(request);
	return error;
}

int screen_commit(struct screen *screen, enum commit_style style, int fence)
{
	int error = style == COMMIT_LEGACY ? 0 : commit_atomic(screen, style, fence);

	for (unsigned int i = 0; style == COMMIT_LEGACY && !error && i < screen->head_count; i++)
		error = drmModePageFlip(screen->fd, screen->heads[i].crtc,
					screen->heads[i].buffers[0][!screen->front],
					DRM_MODE_PAGE_FLIP_EVENT, screen);
	if (!error && style != COMMIT_TEST_ONLY) {
		screen->front ^= style != COMMIT_POINTER;
		screen->outstanding += style == COMMIT_EVENTLESS ? 0 : screen->head_count;
	}
	return error;
}

static void on_event(int fd, unsigned int sequence, unsigned int seconds, unsigned int microseconds,
		     void *data)
{
	struct screen *screen = data;

	screen->outstanding--;
	screen->sequence = sequence;
	screen->flip_ns = seconds * NS_PER_SECOND + microseconds * 1000ULL;
}

static void on_sequence(int fd, uint64_t sequence, uint64_t ns, uint64_t data)
{
	((struct screen *)(uintptr_t)data)->outstanding--;
}

int screen_wait_flips(struct screen *screen)
{
	drmEventContext handlers = { 4, .vblank_handler = on_event, .page_flip_handler = on_event,
				     .sequence_handler = on_sequence };

	while (screen->outstanding)
		if (drmHandleEvent(screen->fd, &handlers))
			return complain(-errno, "reading the card's events");
	return 0;
}

int screen_wait_vblanks(struct screen *screen, unsigned int count)
{
	drmVBlank wait = { .request = { DRM_VBLANK_RELATIVE | DRM_VBLANK_EVENT, count,
					(unsigned long)screen } };

	if (drmWaitVBlank(screen->fd, &wait))
		return complain(-errno, "waiting for a vblank");
	screen->outstanding++;
	return screen_wait_flips(screen);
}

int screen_wait_sequence(struct screen *screen)
{
	if (drmCrtcQueueSequence(screen->fd, screen->heads->crtc, DRM_CRTC_SEQUENCE_RELATIVE, 1,
				 NULL, (uintptr_t)screen))
		return complain(-errno, "waiting for a vblank");
	screen->outstanding++;
	return screen_wait_flips(screen);
}
