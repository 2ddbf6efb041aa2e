/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The part of the scheduler's driver that only Panfrost needs, in user space. */
#pragma once

#include "drivers/driver.h"

bool panfrost_may_be_here(const struct kernel *kernel);
bool panfrost_wants_dma_map(const struct kernel *kernel);
bool panfrost_wants_rpm_usage(const struct kernel *kernel);

bool panfrost_parse_message(const char *text, size_t length, struct event *event);

void panfrost_handle_message(struct model *m, void *state, const struct event *event);
void panfrost_handle_interrupt(struct model *m, void *state, const struct event *event);

/* The tag is SCHED_DMA_MAP or SCHED_RPM_USAGE. */
void panfrost_handle_mapped(struct model *m, void *state, const struct event *event);

void panfrost_setup(struct driver_run *run);
void panfrost_survey(struct driver_run *run);
void panfrost_forget(struct driver_run *run);
void panfrost_explain_faults(const struct driver_run *run, struct source *source);
