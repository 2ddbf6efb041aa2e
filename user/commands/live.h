/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The full-screen view's life: intervals, keys and painting, until the person quits. */
#pragma once

#include "watch/watch.h"
#include "views/top/view.h"

/* With a `count`, it ends after so many intervals, and leaves the last one behind as text. */
int live_run(struct watch *watch, struct scene *scene, struct view *view, unsigned int count);
