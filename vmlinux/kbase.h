/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The members of kbase's types that are read through CO-RE. */
#pragma once

#include "model/types.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kbase_device;

struct kbase_context {
	struct kbase_device *kbdev;
	int tgid;
};

struct kbase_device {
	u32 id;
	struct kbase_context *as_to_kctx[16];
};

#pragma clang attribute pop
