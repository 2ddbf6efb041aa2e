/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The display driver's state in a BPF object, and the global functions that drm/flips.h calls. */
#pragma once

/* A few commits and fence waits are under way at a time. */
#define PENDING_SETS 128
#define PENDING_WAYS 4

#include "kernel/side.h"
#include "kernel/pending.h"

#include "drm/stages.h"

DRIVER_STATE(struct drm_state, drm);

__noinline u64 misfit_of(u32 index, u32 number, u32 card, u32 sequence, u64 now_ns)
{
	return head_misfit(&drm, index, number, card, sequence, now_ns);
}

__noinline int find_head(u32 index, u32 card, u32 sequence, u64 now_ns)
{
	return (int)head_find(&drm, index, card, sequence, now_ns);
}

__noinline int count_flip(u32 index, u32 number, u32 vblanks, u64 now_ns)
{
	head_count(MODEL, &drm, index, number, vblanks, now_ns);
	return (int)number;
}

__noinline int judge_flip(u32 index, u32 number, u32 vblanks, u64 interval_ns)
{
	return flip_is_late(MODEL, &drm, index, number, vblanks, interval_ns);
}

__noinline int send_late(u32 index, u32 number, u64 now_ns)
{
	late_send(MODEL, &drm, index, number, now_ns);
	return (int)number;
}
