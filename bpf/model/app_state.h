/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What the model remembers of the processes that present frames. model/app.h is the way in. */
#pragma once

#include "model/cadence.h"

#define MAX_PRESENTERS 64
#define MAX_SURFACES 4
#define MAX_THREADS 256
#define THREAD_NAME_SIZE 16

#define LATE_PRESENT_TAG 'a'
#define NEW_PRESENTER_TAG 'p'

/* From CPU_IO on they are kinds of being blocked, which only a followed thread tells apart. */
enum cpu_state {
	CPU_RUNNING,
	CPU_RUNNABLE,
	CPU_BLOCKED,
	CPU_IO,
	CPU_LOCK,
	CPU_FENCE,
	CPU_POLL,
	CPU_SLEEP,
	CPU_STATES
};

/* How much is known of where a frame's time went. */
enum cpu_split {
	SPLIT_NONE,
	SPLIT_COUNTERS,
	SPLIT_FOLLOWED,
};

/* What a source that judges frames itself says of one. */
enum judgement {
	JUDGED_NOT,
	JUDGED_ON_TIME,
	JUDGED_APP, /* its CPU or its GPU work */
	JUDGED_COMPOSITOR,
	JUDGED_DISPLAY,
	JUDGED_LATE, /* for no known reason */
};

struct thread_times {
	u64 running_ns;
	u64 runnable_ns;
};

/* Who had the CPU while a thread waited for it. */
struct holder {
	char comm[THREAD_NAME_SIZE];
	u64 held_ns;
	u64 until_ns;
};

/* A frame's way from its process to the screen. What is not known yet is 0. */
struct passage {
	u64 present_ns;
	u64 handed_ns; /* to the compositor, or to the kernel */
	u64 commit_ns; /* of the screen update that took it */
	u64 fence_ns;
	u64 screen_ns;
	u32 committer; /* an owner */
	u32 unused;
};

/* A surface's latest frame, which goes to user space as it stands if it was late or ended a pause. */
struct late_present {
	u64 tag;
	u64 previous_ns;
	u64 at_ns;
	u64 budget_ns;
	u64 late_ns;
	u32 owner;
	u8 judgement;
	u8 split;
	u8 is_pause;
	u8 has_target;
	u64 spent_ns[CPU_STATES];
	u64 usual_ns[CPU_STATES];	/* in frames that were on time */
	struct thread_times compositor; /* its thread, in the same stretch */
	struct thread_times usual_compositor;
	struct holder holder;
	struct holder compositor_holder;
	struct passage passage; /* of the last frame that was taken; the committer writes it */
};

/* A window, a swapchain or a CRTC. One thread at a time presents to it. */
struct surface {
	u64 id;
	u64 site;
	u32 tid;
	u32 compositor_tid;
	u64 totals_ns[CPU_STATES]; /* of that thread, at the last frame */
	struct thread_times compositor_totals;
	u64 credit_ns;
	struct cadence cadence;
	u64 waiting_present_ns; /* of the last frame that was handed over */
	u64 waiting_ns;
	u32 handed;
	u32 taken; /* the committer's: how far it has dealt with `handed` */
	struct late_present last;
};

struct presenter {
	u32 owner;
	u8 rank;       /* of the source that counts its frames */
	u8 unheard;    /* frames that worse sources told since that one's last */
	u8 hands_over; /* some source sees when its frames leave it */
	u8 serves;     /* it shows others' frames, and has none of its own. User space says so. */
	u32 current;   /* the surface of its last frame */
	u16 frames_cell;
	u16 dropped_cell;
	u16 interval_histogram;
	u16 latency_histogram;
	u16 cpu_histograms[CPU_STATES];
	u32 unused;
	u64 heard_ns;
	struct surface surfaces[MAX_SURFACES];
};

/* A thread that presents, under --cpu-detail. The scheduler's locks serialise it. */
struct followed_thread {
	u32 tid;
	u32 waits_as; /* an enum cpu_state: what it would be if it blocked now */
	u64 off_ns;   /* when it left the CPU; 0 while it runs */
	u64 ready_ns;
	u64 totals_ns[CPU_STATES];
	struct holder holder;
};

struct apps {
	u64 target_ns;	   /* the budget of every frame; 0 to judge by cadence */
	u16 wants_threads; /* --cpu-detail */
	u16 follows_threads;
	u32 sees_clients; /* a source sees the frames of a compositor's clients */
	u32 used;	  /* no presenter from here on ever was */
	u32 compositor_tid;
	u64 compositor_task; /* its address in the kernel */
	u32 state_names[CPU_STATES];
	u8 of_process[2048];
	struct presenter presenters[MAX_PRESENTERS];
	struct followed_thread threads[MAX_THREADS];
};
