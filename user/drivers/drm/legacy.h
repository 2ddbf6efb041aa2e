/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Flip events of old i915 and ChromeOS exynos kernels, which predate the BPF feed. */
#pragma once

#include "drm/state.h"
#include "model/event.h"

/* One flip can be told by several events. Each CRTC believes the best kind that it has seen. */
enum teller {
	TELLER_DELIVERY,
	TELLER_PAIR,
	TELLER_STATES,
};

/* The fields are the pipe or plane, and then the buffer if there is one. */
void legacy_flip_requested(struct model *m, void *state, const struct event *event);
void legacy_flip_completed(struct model *m, void *state, const struct event *event);

/* exynos_page_flip_state: pipe, fb and state. */
void legacy_flip_state(struct model *m, void *state, const struct event *event);
