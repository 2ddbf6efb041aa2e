/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What is remembered of kbase on a CSF GPU, and its events. */
#pragma once

#include "model/domain.h"
#include "model/event.h"
#include "model/lone_gpu.h"
#include "model/pending.h"

#define CSG_SLOTS 32

enum {
	CSF_GROUPS,
	CSF_POWER,
	CSF_ACTIVITY,
	CSF_IDLENESS,
	CSF_ERRORS,
	CSF_SOURCES
};

/* In the order of the driver's list. The names before r38 follow their later ones. */
enum csf_event {
	CSF_SLOT_RUNNING,
	CSF_SLOT_STARTED,
	CSF_SLOT_STOPPED,
	CSF_SLOT_CLEANED,
	CSF_KICKED,
	CSF_MADE_RUNNABLE,
	CSF_MADE_RUNNABLE_R36,
	CSF_SUSPENDED,
	CSF_STILL_RUNNABLE,
	CSF_DESCHEDULED,
	CSF_QUEUE_FAULT,
	CSF_QUEUE_FAULT_R36,
	CSF_TIMEOUT,
	CSF_TIMEOUT_R36,
	CSF_EVICTED,
	CSF_RESET,
	CSF_IDLE_SET,
	CSF_IDLE_CLEAR,
	CSF_GPU_ON,
	CSF_GPU_OFF,
	CSF_MCU_BOOTING,
	CSF_MCU_ON,
	CSF_MCU_HALTING,
	CSF_MCU_OFF,
	CSF_MCU_FALLING_ASLEEP,
	CSF_MCU_ASLEEP,
};

enum {
	CSF_TGID,
	CSF_CONTEXT,
	CSF_HANDLE,
	CSF_SLOT
};

struct csg_slot {
	u64 since_ns;
	u32 clock;     /* the resident process's cell, or 0 while the slot is empty */
	u32 told;      /* an event has said what the slot holds */
	u64 active_ns; /* since when it is not known to be idle, or 0 */
	u64 active_counted_ns;
	u32 owner;
	u32 unused;
};

/* A pending entry, under the group's context and handle. */
struct csf_wait {
	u64 since_ns;
};

/* One call of the driver: a group went active or idle, by the firmware's stamp. */
struct csf_edge {
	u64 raw_ns;
	u32 owner;
	u32 starts;
};

#define CSF_EDGES 8192

/* The ways in which one fault is told. */
#define CSF_TOLD_BY_QUEUE 1
#define CSF_TOLD_BY_EVICTION 2
#define CSF_TOLD_TO_CLIENT 4
#define CSF_TOLD_BY_TIMER 8
#define CSF_ECHO_NS (5 * NS_PER_MS)
#define CSF_FAULT_HANDLING_NS NS_PER_S

struct csf_fault {
	u64 told_ns;
	u32 pid;
	u32 ways;
};

struct csf_state {
	struct source_health health[CSF_SOURCES];
	struct lone_gpu gpu;
	struct csg_slot slots[CSG_SLOTS];
	struct domain mcu;
	struct domain whole;
	u32 engine_name;
	u32 on_name;
	u32 off_name;
	u32 sleep_name;
	u32 is_csf; /* a job-manager driver has PM_GPU_ON too */
	u32 tells_idleness;
	struct csf_fault faults[8];
	/* The calls come late and in batches, so the loader accounts for them: see activity.c. */
	u64 edges_written;
	struct csf_edge edges[CSF_EDGES];
};

MODEL_FN u32 csf_engine(struct model *m, struct csf_state *state)
{
	return engine_number(m, lone_gpu_number(m, &state->gpu), state->engine_name, 0);
}
