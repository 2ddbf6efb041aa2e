/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * The memory that the model writes and the ledger reads. With the BPF feed it is mapped from the
 * kernel, so every field has a fixed size and sits at its natural alignment: a 32-bit loader sees
 * the same layout. Number 0 of each table is a sink that nobody reads, which is what a lookup
 * gives when the table is full.
 */
#pragma once

#include "model/app_state.h"
#include "model/metrics.h"
#include "model/types.h"

#define MAX_NAMES 512
#define MAX_GPUS 8
#define MAX_ENGINES 32
#define MAX_DISPLAYS 16
#define MAX_CONTESTS 16
#define MAX_PROCESSES 1280
#define MAX_CELLS 8192
#define MAX_HISTOGRAMS 3200
#define NAME_SIZE 32
#define COMM_SIZE 16

/*
 * Each table has a queue of free entries. Series that belong to no real process draw on a
 * reserve, so that "other" has room when all else is full.
 */
enum table {
	TABLE_NAMES = 1,
	TABLE_GPUS,
	TABLE_ENGINES,
	TABLE_DISPLAYS,
	TABLE_PROCESSES,
	TABLE_CELLS,
	TABLE_HISTOGRAMS,
	TABLE_RESERVED_CELLS,
	TABLE_RESERVED_HISTOGRAMS,
	TABLE_COUNT
};

// clang-format off
#define FREE_QUEUES(X) \
	X(TABLE_NAMES, free_names) \
	X(TABLE_GPUS, free_gpus) \
	X(TABLE_ENGINES, free_engines) \
	X(TABLE_DISPLAYS, free_displays) \
	X(TABLE_PROCESSES, free_processes) \
	X(TABLE_CELLS, free_cells) \
	X(TABLE_HISTOGRAMS, free_hists) \
	X(TABLE_RESERVED_CELLS, reserved_cells) \
	X(TABLE_RESERVED_HISTOGRAMS, reserved_hists)
// clang-format on

/* An item of such a queue: a free entry, and how many more follow it. */
#define FREE_RUN(first, more) ((first) | (more) << 16)

#define RESERVED_CELLS 1024
#define RESERVED_HISTOGRAMS 160

enum {
	PROCESS_NONE,
	PROCESS_UNKNOWN, /* work with no known owner */
	PROCESS_OTHER,	 /* work past a limit */
	PROCESS_FIRST,
};

/* GPU number 0 stands for the machine's first GPU, for events that name none. */
#define GPU_DEFAULT 0

MODEL_FN u32 gpu_meant(u32 gpu)
{
	return gpu == GPU_DEFAULT ? 1 : gpu;
}

/* Every entry has a key, which is 0 while it is free. */
MODEL_FN u64 series_key(u32 metric, u32 place, u32 process, u32 detail)
{
	return metric | (u64)(place & 0xff) << 8 | (u64)(process & 0xffff) << 16 |
	       (u64)detail << 32;
}

#define KEY_METRIC(key) ((u32)((key) & (METRIC_ESTIMATE - 1)))
#define KEY_PLACE(key) ((u32)((key) >> 8 & 0xff))
#define KEY_PROCESS(key) ((u32)((key) >> 16 & 0xffff))
#define KEY_DETAIL(key) ((u32)((key) >> 32))
#define TWO_NAMES(first, second) ((u32)(first) | (u32)(second) << 16)
#define THREE_NAMES(first, second, third) ((u32)(first) | (u32)(second) << 10 | (u32)(third) << 20)

/* The key of anything but a series: no metric, its table, and 48 bits of identity. */
MODEL_FN u64 entry_key(enum table table, u64 identity)
{
	return (u64)table << 8 | identity << 16;
}

#define KEY_IDENTITY(key) ((key) >> 16)

struct name {
	u64 key;
	char text[NAME_SIZE];
};

/* A GPU's identity is its name; a display's is its card's name, or 0, and its CRTC index. */
struct place {
	u64 key;
};

/* The rows that a run adds to, which are copied as one word. */
#define RUN_ROWS                                          \
	union {                                           \
		struct {                                  \
			u16 run;	  /* histogram */ \
			u16 process_busy; /* cell */      \
		};                                        \
		u32 run_rows;                             \
	}

/* A process's rows on one engine, by number. 0 is not opened yet. */
struct lane {
	RUN_ROWS;
	u16 wait;    /* histogram */
	u16 latency; /* histogram */
};

/* One lock of the driver covers all engines of the GPU, so unions over them can be kept. */
#define ENGINE_ONE_LOCK 1
/* Run and busy times are estimates. */
#define ENGINE_ESTIMATE 2
/* It is a ring, as in model/ring.h, and model/unions.h keeps the unions. */
#define ENGINE_RING 4

/* Its identity is its name and its GPU. The driver's lock for the engine serialises it. */
struct engine {
	u64 key;
	u64 since_ns; /* when the job in flight began; 0 while idle */
	RUN_ROWS;     /* of the job in flight */
	u16 process;
	u16 gpu_busy; /* cell; opened with the first lane */
	u32 flags;
	u32 timed; /* it has had a run, so idle means idle and not unknown */
};

#define PID_NONE 0xffffffffU
#define UID_NONE 0xffffffffU

struct process {
	struct lane lanes[MAX_ENGINES]; /* first, which saves an addition in every job */
	u64 key;
	u32 live_pid;	      /* its pid while events for that pid are its own, then PID_NONE */
	u32 owner;	      /* see model/process.h */
	char comm[COMM_SIZE]; /* empty unless an event told the leader's name */
	u64 exited;
};

/* A counter, a gauge or a clock: see model/series.h. */
struct cell {
	u64 key;
	u64 value;
	union {
		u64 stamp_ns; /* of a clock: when something last left it, or its state began */
		u64 peak;     /* of a gauge of memory */
	};
	u8 best_rank; /* of a gauge; or of the stand-in that a counter is from: model/ranks.h */
	u8 retracted; /* all of it was taken back once, so that 0 says nothing */
	u8 hidden;    /* its source may be telling it falsely */
	u8 risen;     /* of a gauge of memory: the second of its last rise, in a few bits */
	u8 unused[4];
};

/* Prometheus's schema 4, from about 1 µs to 16 s. Bucket 0 has the index BUCKET_FIRST. */
#define BUCKET_FIRST (-320)
#define BUCKET_COUNT 385

struct histogram_cell {
	u64 key;
	u64 sum_ns;
	u64 max_ns;
	u32 buckets[BUCKET_COUNT + 1];
};

/*
 * Finds a bucket with one load. Each range covers six doublings in steps that are narrower than a
 * bucket, so a step holds at most one bound. Its entry, added to the time, leaves the step's first
 * bucket above the shift, and carries one into it for a time past that bound.
 */
#define BUCKET_RANGES 4
#define BUCKET_STEPS 2048
#define BUCKET_SHIFT(range) (5 + 6 * (range))

/* Something that happened over time. Its key gives it a metric and labels, like a series. */
struct span {
	u64 key;
	u64 start_ns;
	u64 end_ns;
	u64 value;
};

#define SPAN_RING_LENGTH 256

/* An overwriting ring. Its writers share one lock of the driver. */
struct span_ring {
	u64 written;
	u64 seal; /* of the newest span: see history_append() */
	struct span spans[SPAN_RING_LENGTH];
};

enum gpu_history {
	HISTORY_POWER,
	HISTORY_FAULTS,
	HISTORY_CLOCK,
	HISTORY_WORK,
	HISTORY_GROUPS,
	GPU_HISTORIES
};

#define SPANS_TO_HISTORY 1 /* frames are being followed */
#define SPANS_TO_STREAM 2  /* a timeline is being written */

#define PID_CACHE_SIZE 4096
#define HINT_BITS 12
#define RECENT_EXITS 256

/* The name of a process that exited before its first GPU event. */
struct recent_exit {
	u32 pid;
	char comm[COMM_SIZE];
};

struct store {
	u32 span_outputs;
	u32 opened;  /* entries so far: while this stands still, the ledger need not search */
	u64 stopped; /* classic tracepoints take long to detach, and must not count meanwhile */
	u64 refused; /* lookups that found a table full */
	u64 dropped_records;
	u64 spans_known_ns; /* where a source tells its spans late, how far it has; else 0 */
	u64 start_ns;	    /* of the watch: what is told afterwards counts from here */
	u32 dozing;	    /* the loader's next look is far off: see loader_rouse() */
	u32 unused;
	struct engine engines[MAX_ENGINES];
	u16 pid_cache[PID_CACHE_SIZE];
	u16 hints[1 << HINT_BITS]; /* by a hash of a key, the number that it last had */
	u32 bucket_steps[BUCKET_RANGES][BUCKET_STEPS];
	u64 awake_ns[MAX_GPUS]; /* when each last powered up, for its rings */
	u8 best_ranks[MAX_GPUS][MAX_CONTESTS];
	struct place gpus[MAX_GPUS];
	struct place displays[MAX_DISPLAYS];
	struct name names[MAX_NAMES];
	struct recent_exit exits[RECENT_EXITS];
	struct cell cells[MAX_CELLS];
	struct process processes[MAX_PROCESSES];
	struct span_ring engine_history[MAX_ENGINES];
	struct span_ring gpu_history[MAX_GPUS][GPU_HISTORIES];
	struct apps apps;
};

enum anomaly {
	ANOMALY_UNPAIRED,  /* an end with no beginning, or the reverse */
	ANOMALY_MISPAIRED, /* a later event showed that a pairing was wrong */
	ANOMALY_DUPLICATE,
	ANOMALY_OUT_OF_RANGE, /* a slot, GPU or code that cannot be */
	ANOMALY_EXPIRED,      /* a beginning that was given up on */
	ANOMALY_BACKWARDS,    /* an end before its beginning */
	ANOMALY_KINDS
};

/* A driver's state starts with one of these for each of its sources. */
struct source_health {
	u64 last_ns; /* set by any event that the source accounts for; 0 means silent */
	u64 anomalies[ANOMALY_KINDS];
};

MODEL_FN void note_anomaly(struct source_health *health, enum anomaly anomaly)
{
	atomic_add(&health->anomalies[anomaly], 1);
}
