/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What is remembered of Arm's kbase driver between its events. */
#pragma once

#include "model/account.h"

#define KBASE_GPUS 4
#define KBASE_SLOTS 3
#define KBASE_DOMAINS 3
#define KBASE_ADDRESS_SPACES 16
#define KBASE_ATOMS 4096
#define KBASE_PREEMPTED 8

enum kbase_source {
	KBASE_JOBS,
	KBASE_POWER,
	KBASE_FAULTS,
	KBASE_MEMORY,
	KBASE_SOURCES
};

/* Whose an atom is. */
union kbase_claim {
	struct {
		u32 owner;
		u32 atom; /* sysgraph's name for it, or 0 */
	};
	u64 both;
};

/* An atom in a slot's HEAD or NEXT registers. */
struct kbase_job {
	u64 name; /* the thread that made its context, and its number there */
	union kbase_claim claim;
	u64 submitted_ns; /* its START; behind a sure head, which spares the clock, that one's */
};

/* How sure it is that the head of a slot's queue is in the hardware. */
enum kbase_head {
	HEAD_SURE,     /* it started on an empty slot */
	HEAD_PROMOTED, /* it was in NEXT at an end, which now and then evicts */
	HEAD_DOUBTFUL, /* it was in NEXT at a soft-stop, which often does */
};

/* The GPU's hwaccess lock covers its slots and its power domains. */
struct kbase_slot {
	u8 count; /* of `jobs` */
	u8 head;
	u8 idle;	  /* the driver has said that nothing runs: what is left here was evicted */
	u8 evicts;	  /* a soft-stop was told, and its interrupt has yet to empty NEXT */
	u8 running;	  /* accounting has the head in flight */
	u8 any_preempted; /* a bit for each entry of `preempted` that waits */
	u8 preempted_next;
	u8 engine; /* 0 until its first job */
	struct kbase_job jobs[2];
	union kbase_claim ended;
	u64 ended_ns;
	u64 failed_after_ns;	   /* `ended_ns` + 1 once the head's failure is counted */
	union kbase_claim stopped; /* the last that was soft-stopped */
	struct kbase_preempted {
		u64 name; /* 0 while free */
		u64 since_ns;
	} preempted[KBASE_PREEMPTED];
};

struct kbase_domain {
	/* The last mask, inverted, or 0 if the next report matters even if it repeats. */
	u64 repeat;
	u64 requested_ns; /* old layout: a request that has not settled */
	u64 requested_cores;
	u64 rising_ns; /* a power-up is under way */
	struct state state;
	u16 on;
	u16 uncounted;	    /* the watch began with its power-up, if it ever goes down */
	u16 state_cells[2]; /* off and on */
	u16 ups_cell;
	u16 up_histogram;
};

struct kbase_fault {
	u64 since_ns;
	u32 owner;
	u32 unused;
};

struct kbase_gpu {
	struct kbase_slot slots[KBASE_SLOTS];
	struct kbase_domain domains[KBASE_DOMAINS];
	u32 number; /* the model's; 0 until its first event */
	u32 memory; /* the cell of its memory gauge */
	u32 csf;    /* firmware powers the shaders and the tiler, and their masks are stale */
	u32 seen_off;
	struct kbase_fault faults[KBASE_ADDRESS_SPACES];
};

/* An atom between its submission and its completion, as sysgraph tells. */
struct kbase_atom {
	u64 arrived_ns;
	u32 atom; /* 0 while free */
	u32 has_run;
};

/* Numbers of names, from the driver's set-up. */
struct kbase_names {
	u16 gpus[KBASE_GPUS];
	u16 engines[KBASE_SLOTS];
	u16 domains[KBASE_DOMAINS];
	u16 on;
	u16 off;
	u16 grow;
	u16 fatal;
	u16 unused[2];
};

struct kbase_state {
	struct source_health health[KBASE_SOURCES];
	struct kbase_names names;
	u32 page_size;
	u8 several_gpus;     /* sysgraph names no GPU, so then it is of no use */
	u8 inactive_message; /* sysgraph's number for INACTIVE; 0 until it is known */
	u8 has_requests;     /* events of the old layout */
	u8 sysgraph_gpu;     /* the index of the only GPU */
	u16 any_slot_open;
	u8 unnumbered_gpus; /* the old layout */
	u8 tells_failures;
	u32 unnumbered_jobs;
	struct kbase_gpu gpus[KBASE_GPUS];
	/* Faults whose GPU is not known, for want of BTF. */
	u64 fault_since_ns[KBASE_ADDRESS_SPACES];
	u64 saw_fault_begin;
	struct kbase_atom atoms[KBASE_ATOMS];
};

#ifdef __bpf__
DRIVER_STATE(struct kbase_state, kbase_state);
#endif

/* NULL, with an anomaly, for a device index that cannot be. */
MODEL_FN struct kbase_gpu *kbase_gpu_at(struct kbase_state *kbase, enum kbase_source source,
					u64 index)
{
	opaque(index);
	if (likely(index < KBASE_GPUS))
		return &kbase->gpus[index];
	note_anomaly(&kbase->health[source], ANOMALY_OUT_OF_RANGE);
	return NULL;
}

MODEL_FN u32 kbase_gpu_number(struct model *m, struct kbase_state *kbase, u32 index)
{
	struct kbase_gpu *gpu = &kbase->gpus[bounded(index, KBASE_GPUS)];

	if (unlikely(!gpu->number))
		gpu->number = gpu_number(m, kbase->names.gpus[bounded(index, KBASE_GPUS)]);
	return gpu->number;
}
