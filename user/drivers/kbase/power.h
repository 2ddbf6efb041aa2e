/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Keeps out the power states that some kbase drivers tell falsely. */
#pragma once

#include "drivers/driver.h"

struct kbase_state;

/* A trace has shown that this GPU is a CSF one. */
void kbase_drop_core_power(struct model *m, struct kbase_state *kbase, u32 index);

void kbase_review_power(struct driver_run *run, u64 now_ns);
void kbase_explain_power(const struct driver_run *run, struct source *source);
