/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The members of the DRM core's structs that drm.frames reads. CO-RE finds where they are. */
#pragma once

#include "model/types.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct drm_minor {
	int index;
};

struct drm_mode_config {
	int num_total_plane;
	int num_crtc;
};

typedef struct {
	s64 counter;
} atomic64_t;

struct drm_vblank_crtc {
	atomic64_t count;
};

struct drm_driver {
	char *name;
};

struct drm_device {
	const struct drm_driver *driver;
	struct drm_minor *primary;
	struct drm_vblank_crtc *vblank;
	unsigned int num_crtcs; /* those that have a vblank */
	struct drm_mode_config mode_config;
};

struct drm_event {
	u32 type;
};

struct drm_pending_event {
	struct drm_event *event; /* NULL in one that the kernel made for itself */
};

struct drm_pending_vblank_event {
	struct drm_pending_event base;
	unsigned int pipe;
};

struct drm_mode_object {
	u32 id;
};

struct drm_framebuffer {
	struct drm_mode_object base;
};

struct drm_crtc {
	unsigned int index;
};

struct drm_crtc_state {
	struct drm_crtc *crtc;
	bool active;
	bool mode_changed : 1;
	bool active_changed : 1;
	bool connectors_changed : 1;
	bool self_refresh_active; /* optional */
	struct drm_pending_vblank_event *event;
};

struct dma_fence;

struct drm_property_blob;

enum drm_plane_type {
	DRM_PLANE_TYPE_CURSOR = 2
};

struct drm_plane {
	enum drm_plane_type type;
};

struct drm_plane_state {
	struct drm_plane *plane;
	struct drm_crtc *crtc;
	struct drm_framebuffer *fb;
	struct dma_fence *fence;
	s32 crtc_x;
	s32 crtc_y;
	struct drm_property_blob *fb_damage_clips;
};

struct __drm_planes_state {
	struct drm_plane_state *old_state;
	struct drm_plane_state *new_state;
};

struct __drm_crtcs_state {
	struct drm_crtc_state *old_state;
	struct drm_crtc_state *new_state;
};

struct drm_atomic_state {
	struct drm_device *dev;
	struct __drm_planes_state *planes;
	struct __drm_crtcs_state *crtcs;
};

/* Its name from Linux 7.2. */
struct drm_atomic_commit {
	struct drm_device *dev;
	struct __drm_planes_state *planes;
	struct __drm_crtcs_state *crtcs;
};

#pragma clang attribute pop
