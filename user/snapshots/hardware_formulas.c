// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "snapshots/hardware_formulas.h"

#include <math.h>

const char *const hardware_counter_names[HW_COUNTERS] = {
#define X(name, slots) #name,
	HARDWARE_COUNTERS(X)
#undef X
};

const char *const hardware_arithmetic_names[ARITHMETIC_KINDS] = {
	"one-pipe", "parallel", "serial", "twin-fma", "two-slots",
};

const struct hardware_figure_name hardware_figures[HARDWARE_FIGURES] = {
	{ "gpu_cycles", "GPU cycles" },
	{ "fragment_cycles", "fragment cycles" },
	{ "vertex_cycles", "vertex cycles" },
	{ "compute_cycles", "compute cycles" },
	{ "shader_cycles", "shader cycles" },
	{ "arithmetic_cycles", "arithmetic cycles" },
	{ "texture_cycles", "texture cycles" },
	{ "load_store_cycles", "load/store cycles" },
	{ "read_bytes", "memory read" },
	{ "write_bytes", "memory written" },
	{ "read_stall_cycles", "read stalls" },
	{ "write_stall_cycles", "write stalls" },
	{ "tiles", "tiles" },
	{ "tiles_killed", "tiles killed" },
	{ "pixels", "pixels" },
	{ "primitives", "primitives" },
	{ "primitives_culled", "primitives culled" },
};

/* A family lacks some counters of each range, and those read 0. */
static double sum(const double *counts, enum hardware_counter first, enum hardware_counter last)
{
	double total = 0;

	for (enum hardware_counter counter = first; counter <= last; counter++)
		total += counts[counter];
	return total;
}

/* The special-function pipe takes four cycles for an instruction. */
static double arithmetic_cycles(const double *counts, enum hardware_arithmetic arithmetic)
{
	double fma = counts[HW_arith_fma], cvt = counts[HW_arith_cvt], sfu = counts[HW_arith_sfu];
	double second = counts[HW_arith_slot1];

	switch (arithmetic) {
	case ARITHMETIC_ONE_PIPE:
		return counts[HW_arith_instr];
	case ARITHMETIC_PARALLEL:
		return fmax(fmax(fma, cvt), 4 * sfu);
	case ARITHMETIC_SERIAL:
		return fmax(fma + cvt + sfu, 4 * sfu);
	case ARITHMETIC_TWIN_FMA:
		return fmax(cvt + sfu + (fma - fmin(fma, cvt + sfu)) / 2, 4 * sfu);
	case ARITHMETIC_TWO_SLOTS:
		return fmax(fmax(fma + cvt + sfu - second, second), 4 * sfu);
	default:
		return NAN;
	}
}

/* A CSF queue counts as active also while it is blocked. */
static double queue_cycles(const double *counts, enum hardware_counter active)
{
	return fmax(0, counts[active] - counts[active + 1]);
}

double hardware_amount(enum hardware_figure figure, const double counts[HW_COUNTERS],
		       enum hardware_arithmetic arithmetic)
{
	static const enum hardware_counter alone[HARDWARE_FIGURES] = {
		[FIGURE_GPU_CYCLES] = HW_gpu_active,
		[FIGURE_SHADER_CYCLES] = HW_core_active,
		[FIGURE_TEXTURE_CYCLES] = HW_texture_cycles,
		[FIGURE_READ_BYTES] = HW_ext_read_bytes,
		[FIGURE_WRITE_BYTES] = HW_ext_write_bytes,
		[FIGURE_READ_STALL_CYCLES] = HW_ext_read_stall,
		[FIGURE_WRITE_STALL_CYCLES] = HW_ext_write_stall,
		[FIGURE_TILES] = HW_tiles,
		[FIGURE_TILES_KILLED] = HW_tiles_killed,
		[FIGURE_PIXELS] = HW_pixels,
	};

	switch (figure) {
	case FIGURE_FRAGMENT_CYCLES:
		return queue_cycles(counts, HW_fragment_queue_active);
	case FIGURE_VERTEX_CYCLES:
		return queue_cycles(counts, HW_vertex_queue_active);
	case FIGURE_COMPUTE_CYCLES:
		return queue_cycles(counts, HW_compute_queue_active);
	case FIGURE_ARITHMETIC_CYCLES:
		return arithmetic_cycles(counts, arithmetic);
	case FIGURE_LOAD_STORE_CYCLES:
		return sum(counts, HW_ls_cycles, HW_ls_atomic);
	case FIGURE_PRIMITIVES:
		return sum(counts, HW_prims_visible, HW_prims_culled_scissor);
	case FIGURE_PRIMITIVES_CULLED:
		return sum(counts, HW_prims_culled_facing, HW_prims_culled_scissor);
	default:
		return counts[alone[figure]];
	}
}

/* A process shares the GPU's cycles with one on another slot, but has its own slot's whole. */
static double busy_cycles(const double *counts)
{
	return fmax(fmax(counts[HW_gpu_active], queue_cycles(counts, HW_fragment_queue_active)),
		    fmax(queue_cycles(counts, HW_vertex_queue_active),
			 queue_cycles(counts, HW_compute_queue_active)));
}

static double whole_of(enum hardware_figure figure, const double *counts,
		       const struct hardware_shape *shape)
{
	switch (figure) {
	case FIGURE_GPU_CYCLES:
		return shape->clock_cycles;
	case FIGURE_FRAGMENT_CYCLES ... FIGURE_COMPUTE_CYCLES:
		return busy_cycles(counts);
	case FIGURE_SHADER_CYCLES:
		return busy_cycles(counts) * shape->cores;
	case FIGURE_ARITHMETIC_CYCLES ... FIGURE_LOAD_STORE_CYCLES:
		return counts[HW_core_active];
	case FIGURE_READ_STALL_CYCLES ... FIGURE_WRITE_STALL_CYCLES:
		return busy_cycles(counts) * shape->slices;
	case FIGURE_TILES_KILLED:
		/* Those are 16 pixels wide, whatever the others are. */
		return counts[HW_tiles] * shape->tile_side * shape->tile_side / (16 * 16);
	case FIGURE_PRIMITIVES_CULLED:
		return hardware_amount(FIGURE_PRIMITIVES, counts, shape->arithmetic);
	default:
		return NAN;
	}
}

double hardware_use(enum hardware_figure figure, const double counts[HW_COUNTERS],
		    const struct hardware_shape *shape)
{
	double whole = whole_of(figure, counts, shape);
	double use = whole > 0 ? hardware_amount(figure, counts, shape->arithmetic) / whole : NAN;

	return use > 1 ? 1 : use;
}
