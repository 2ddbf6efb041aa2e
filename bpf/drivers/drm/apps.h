/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What a commit means for apps: it is a frame of its process, or shows those of its clients. */
#pragma once

#define TASK_TYPES
#include "kernel/apps.h"
#include "kernel/structs.h"

#define PF_KTHREAD 0x00200000

/* `number` counts the surfaces of all presenters. A `screen_ns` of 0 is the commit itself. */
__noinline int pass_surface(u32 number, u32 committer, u64 commit_ns, u64 fence_ns, u64 screen_ns)
{
	struct presenter *presenter = presenter_at(MODEL, number / MAX_SURFACES);
	struct surface *surface = surface_at(presenter, number);

	if (screen_ns)
		surface_show(MODEL, presenter, surface, commit_ns, fence_ns, screen_ns);
	else
		surface_take(MODEL, presenter, surface, committer, commit_ns);
	return 0;
}

MODEL_FN void pass_surfaces(const struct presenter *presenter, u32 number, u32 committer,
			    u64 commit_ns, u64 fence_ns, u64 screen_ns)
{
	for (u32 i = 0; i < MAX_SURFACES; i++)
		if (presenter->surfaces[i].handed)
			pass_surface(number * MAX_SURFACES + i, committer, commit_ns, fence_ns,
				     screen_ns);
}

/* Returns whether there are more. */
__noinline int pass_presenter(u32 number, u32 committer, u64 commit_ns, u64 fence_ns, u64 screen_ns)
{
	pass_surfaces(presenter_at(MODEL, number), number, committer, commit_ns, fence_ns,
		      screen_ns);
	return number + 1 < store.apps.used;
}

__noinline int pass_clients(u32 committer, u64 commit_ns, u64 fence_ns, u64 screen_ns)
{
	for (u32 number = 0; number < MAX_PRESENTERS; number++)
		if (!pass_presenter(number, committer, commit_ns, fence_ns, screen_ns))
			break;
	return 0;
}

MODEL_FN int pass_frames(const struct presenter *presenter, u32 committer, u64 commit_ns,
			 u64 fence_ns, u64 screen_ns)
{
	if (!presenter || !commit_ns)
		return 0;
	if (presenter->serves)
		return pass_clients(committer, commit_ns, fence_ns, screen_ns);
	pass_surfaces(presenter, *presenter_number(MODEL, committer), committer, commit_ns,
		      fence_ns, screen_ns);
	return 0;
}

/* A compositor may commit from a thread of its own, but its clients wait for its main one. */
MODEL_FN void follow_compositor(const struct task_struct *task, u32 pid)
{
	if (likely(store.apps.compositor_tid == pid))
		return;
	store.apps.compositor_task = (u64)pointer_at(&task->group_leader);
	store.apps.compositor_tid = pid;
	thread_at(MODEL, pid)->tid = pid;
}

/* The running task's commit was accepted, with a new picture for this CRTC unless that is -1. */
__noinline int commit_presents(u32 owner, int crtc, u64 request_ns)
{
	const struct task_struct *task = (void *)bpf_get_current_task();
	const struct presenter *presenter = presenter_find(MODEL, owner);

	/* The console draws from the kernel's own threads. */
	if (crtc < 0 || (!presenter && u32_at(&task->flags) & PF_KTHREAD) || !request_ns ||
	    store.stopped)
		return 0;
	present_frame(RANK_COMMIT_FRAMES, crtc + 1, 0, true, request_ns);
	if (presenter && presenter->serves)
		follow_compositor(task, bpf_get_current_pid_tgid() >> 32);
	return pass_frames(presenter ?: presenter_find(MODEL, owner), owner, request_ns, 0, 0);
}

__noinline int commit_shown(u32 owner, u64 request_ns, u64 fence_ns, u64 now_ns, u32 fenced)
{
	struct presenter *presenter = presenter_find(MODEL, owner);

	if (presenter && !presenter->serves && fenced && request_ns &&
	    surface_at(presenter, presenter->current)->last.passage.commit_ns == request_ns &&
	    !surface_at(presenter, presenter->current)->last.passage.screen_ns)
		app_gpu_done(MODEL, presenter, request_ns, fence_ns);
	return pass_frames(presenter, owner, request_ns, fence_ns, now_ns);
}
