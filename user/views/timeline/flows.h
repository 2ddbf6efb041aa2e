/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Links an app's frame to its jobs and to the flip that shows it. No event says which belong
 * together, so time does: a job goes to the frame that was presented nearest to its submission, and
 * a frame to the first flip after its jobs.
 */
#pragma once

#include "views/timeline/mark.h"

#define FLOW_APPS 32
#define FLOW_FRAMES 4

struct flow_frame {
	u64 id;		  /* 0 for none */
	u64 presented_ns; /* 0 for the frame under way */
	u64 ready_ns;
	u32 jobs;
	bool shown;
};

struct flow_app {
	char pid[sizeof(((struct mark *)0)->pid)];
	u64 submitted_ns, started_ns;	       /* of its latest wait */
	struct flow_frame frames[FLOW_FRAMES]; /* the one under way, and then the newest first */
};

/* All zeros is empty. */
struct flows {
	u64 last_id;
	struct flow_app apps[FLOW_APPS];
};

/* Sets the mark's flows. Marks come roughly in the order of their ends. */
void flows_link(struct flows *flows, struct mark *mark);
