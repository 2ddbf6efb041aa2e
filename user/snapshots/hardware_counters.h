/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The hardware counters of a Mali, under one set of names for every family. */
#pragma once

#include "model/types.h"

/* The job slots whose work a counter counts. */
enum hardware_slots {
	SLOTS_FRAGMENT,
	SLOTS_VERTEX,
	SLOTS_COMPUTE,
	SLOTS_NOT_FRAGMENT,
	SLOTS_ALL,
	SLOT_SETS
};

/* The last three are others, scaled. */
// clang-format off
#define HARDWARE_COUNTERS(X) \
	X(gpu_active, ALL) \
	X(fragment_queue_active, FRAGMENT) X(fragment_queue_blocked, FRAGMENT) \
	X(fragment_jobs, FRAGMENT) X(fragment_tasks, FRAGMENT) \
	X(vertex_queue_active, VERTEX) X(vertex_queue_blocked, VERTEX) \
	X(vertex_jobs, VERTEX) X(vertex_tasks, VERTEX) \
	X(compute_queue_active, COMPUTE) X(compute_queue_blocked, COMPUTE) X(compute_jobs, COMPUTE) \
	X(tiler_active, VERTEX) X(prims_visible, VERTEX) \
	X(prims_culled_facing, VERTEX) X(prims_culled_frustum, VERTEX) \
	X(prims_culled_sample, VERTEX) X(prims_culled_scissor, VERTEX) \
	X(tiles, FRAGMENT) X(tiles_killed, FRAGMENT) \
	X(core_fragment_active, FRAGMENT) X(core_compute_active, NOT_FRAGMENT) X(core_active, ALL) \
	X(arith_instr, ALL) X(arith_fma, ALL) X(arith_cvt, ALL) X(arith_sfu, ALL) X(arith_slot1, ALL) \
	X(texture_cycles, ALL) X(ls_cycles, ALL) X(ls_read_full, ALL) X(ls_read_short, ALL) \
	X(ls_write_full, ALL) X(ls_write_short, ALL) X(ls_atomic, ALL) \
	X(ext_read_beats, ALL) X(ext_write_beats, ALL) X(ext_read_stall, ALL) X(ext_write_stall, ALL) \
	X(ext_latency_0, ALL) X(ext_latency_128, ALL) X(ext_latency_192, ALL) \
	X(ext_latency_256, ALL) X(ext_latency_320, ALL) \
	X(pixels, FRAGMENT) X(ext_read_bytes, ALL) X(ext_write_bytes, ALL)
// clang-format on

/* In lower case, as in the `counter` label. */
enum hardware_counter {
#define X(name, slots) HW_##name,
	HARDWARE_COUNTERS(X)
#undef X
	HW_COUNTERS
};

extern const char *const hardware_counter_names[HW_COUNTERS];

/* How a core's arithmetic pipes share a cycle. */
enum hardware_arithmetic {
	ARITHMETIC_ONE_PIPE,
	ARITHMETIC_PARALLEL,
	ARITHMETIC_SERIAL,
	ARITHMETIC_TWIN_FMA,
	ARITHMETIC_TWO_SLOTS,
	ARITHMETIC_KINDS
};

extern const char *const hardware_arithmetic_names[ARITHMETIC_KINDS];

/*
 * The context's key for an object that describes each GPU whose counters were read: `model`,
 * `cores`, `slices`, `tile_side`, `arithmetic`, `holds_awake` and more.
 */
#define HARDWARE_CONTEXT "counted_gpus"
