/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The scheduler's handlers in user space, with what only a trace needs: see text.c. */
#pragma once

#include "sched/jobs.h"

/* Whether a device-tree device is an NPU, such as fdab0000.npu. */
bool sched_names_npu(const char *device);

void sched_text_queue(struct model *m, void *state, const struct event *event);
void sched_text_run(struct model *m, void *state, const struct event *event);
void sched_text_done(struct model *m, void *state, const struct event *event);
