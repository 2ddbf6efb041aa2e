/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/*
 * Shared accounting. A driver pairs its own events, and hands runs, waits and states to this.
 *
 * A process's busy time on an engine is the sum of its run histogram plus the engine's job in
 * flight, which the ledger adds. Where runs are not known, use the ENGINE_BUSY clock instead.
 * Process and GPU busy time are clocks on a GPU with ENGINE_ONE_LOCK or ENGINE_RING; on any other,
 * the ledger takes the busiest engine.
 */
#pragma once

#include "model/places.h"
#include "model/process.h"
#include "model/ranks.h"
#include "model/series.h"
#include "model/spans.h"

MODEL_FN struct lane *lane_at(struct model *m, u32 engine, u32 process)
{
	return &process_at(m, process)->lanes[bounded(engine, MAX_ENGINES)];
}

MODEL_FN u64 run_key(const struct engine *engine, u32 number, u32 process)
{
	u32 estimate = engine->flags & ENGINE_ESTIMATE ? METRIC_ESTIMATE : 0;

	return series_key(METRIC_JOB_RUN | estimate, number, process, 0);
}

/* The slow half of lane_of(). */
MODEL_FN int lane_open(struct model *m, u32 number, u32 process)
{
	struct engine *engine = engine_at(m, number);
	struct lane *lane = lane_at(m, number, process);
	u32 gpu = ENGINE_GPU(engine);

	if (engine->flags & (ENGINE_ONE_LOCK | ENGINE_RING)) {
		u32 guess = engine->flags & ENGINE_ESTIMATE ? METRIC_ESTIMATE : 0;

		lane->process_busy =
			cell_number(m, series_key(METRIC_PROCESS_BUSY | guess, gpu, process, 0));
		engine->gpu_busy =
			cell_number(m, series_key(METRIC_GPU_BUSY | guess, gpu, PROCESS_NONE, 0));
	}
	lane->run = histogram_number(m, run_key(engine, number, process));
	engine->timed = true;
	rank_claim(m, gpu, RANK_TIMED_BUSY);
	return (int)number;
}
VERIFIED_ONCE(lane_open, (u32 number, u32 process), number, process)

MODEL_FN struct lane *lane_of(struct model *m, u32 engine, u32 process)
{
	struct lane *lane = lane_at(m, engine, process);

	if (unlikely(!lane->run))
		ONCE(m, lane_open, engine, process);
	return lane;
}

MODEL_COLD void run_find_rows(struct model *m, u32 number, u32 owner)
{
	struct engine *engine = engine_at(m, number);
	u32 process = owner_process(m, owner);

	engine->run_rows = lane_of(m, number, process)->run_rows;
	engine->process = process;
}

/* Gives the engine the rows of the owner's job. */
MODEL_FN void run_take_rows(struct model *m, struct engine *engine, u32 number, u32 owner)
{
	const struct process *process = process_at(m, owner);
	const struct lane *lane = &process->lanes[bounded(number, MAX_ENGINES)];

	engine->run_rows = lane->run_rows;
	engine->process = (u16)owner;
	if (unlikely(process->owner != owner || !lane->run))
		run_find_rows(m, number, owner);
}

MODEL_FN struct engine *run_place(struct model *m, u32 number, u32 owner, u64 start_ns)
{
	struct engine *engine = engine_at(m, number);

	run_take_rows(m, engine, number, owner);
	compiler_barrier();
	engine->since_ns = start_ns;
	return engine;
}

/*
 * Says which job is in flight on an engine, so that it counts as busy now. It touches no clock:
 * alone, it serves a driver without one lock, which ends the run with run_record().
 */
MODEL_FN void run_show(struct model *m, u32 number, u32 owner, u64 start_ns)
{
	run_place(m, number, owner, start_ns);
}

/* Before recording the run, or a reader would count it twice. */
MODEL_FN void run_hide(struct model *m, u32 engine)
{
	engine_at(m, engine)->since_ns = 0;
	compiler_barrier();
}

/* A whole run, told afterwards. `how` is 0 or SPAN_PREEMPTED. Needs no lock. */
MODEL_FN void run_record(struct model *m, u32 engine, u32 owner, u64 start_ns, u64 end_ns, u64 how)
{
	u32 process = owner_process(m, owner);

	histogram_count(m, lane_of(m, engine, process)->run, end_ns - start_ns, false);
	if (spans_wanted(m))
		span_of_engine(m, run_key(engine_at(m, engine), engine, process), start_ns, end_ns,
			       how);
}

/* Begins a job while the engine keeps the GPU's clock running. */
MODEL_FN struct engine *run_begin_next(struct model *m, u32 number, u32 owner, u64 now_ns)
{
	struct engine *engine = run_place(m, number, owner, now_ns);

	clock_enter(cell_at(m, engine->process_busy), now_ns);
	return engine;
}

/* With ENGINE_ONE_LOCK: a job begins on an idle engine. */
MODEL_FN void run_begin(struct model *m, u32 number, u32 owner, u64 now_ns)
{
	clock_enter(cell_at(m, run_begin_next(m, number, owner, now_ns)->gpu_busy), now_ns);
}

/* The same for a job that began earlier. No clock counts again what it has counted. */
MODEL_FN void run_begin_earlier(struct model *m, u32 number, u32 owner, u64 start_ns)
{
	struct engine *engine = run_place(m, number, owner, start_ns);
	struct cell *process = cell_at(m, engine->process_busy),
		    *gpu = cell_at(m, engine->gpu_busy);

	clock_enter(process, later_of(start_ns, process->stamp_ns));
	clock_enter(gpu, later_of(start_ns, gpu->stamp_ns));
}

MODEL_COLD void run_tell_span(struct model *m, u64 number, u64 start_ns, u64 end_ns, u64 how)
{
	const struct engine *engine = engine_at(m, number);

	span_of_engine(m, run_key(engine, number, engine->process), start_ns, end_ns, how);
}

MODEL_FN u64 run_finish(struct model *m, u32 number, u64 now_ns, u64 how, bool next_begins)
{
	struct engine *engine = engine_at(m, number);
	u64 start_ns = engine->since_ns;

	engine->since_ns = 0;
	compiler_barrier();
	if (spans_wanted(m))
		run_tell_span(m, number, start_ns, now_ns, how);
	clock_leave(cell_at(m, engine->process_busy), now_ns);
	if (!next_begins)
		clock_leave(cell_at(m, engine->gpu_busy), now_ns);
	histogram_count(m, engine->run, now_ns - start_ns, true);
	return start_ns;
}

/* Ends what run_begin() began. `how` is 0 or SPAN_PREEMPTED. Returns when it began. */
MODEL_FN u64 run_end(struct model *m, u32 number, u64 now_ns, u64 how)
{
	return run_finish(m, number, now_ns, how, false);
}

/* run_end() and run_begin() at one instant, in which the GPU stays busy. */
MODEL_FN void run_hand_over(struct model *m, u32 number, const u32 *owner, u64 now_ns, u64 how)
{
	run_finish(m, number, now_ns, how, true);
	run_begin_next(m, number, *owner, now_ns);
}

/*
 * Takes back what run_begin() began: the job did not run after all. The clocks give up the time
 * since the last real job left them, which is all that they can tell apart.
 */
MODEL_FN int run_retract(struct model *m, u32 number)
{
	struct engine *engine = engine_at(m, number);
	struct cell *process = cell_at(m, engine->process_busy),
		    *gpu = cell_at(m, engine->gpu_busy);
	u64 start_ns = engine->since_ns;

	engine->since_ns = 0;
	clock_leave(process, later_of(start_ns, process->stamp_ns));
	clock_leave(gpu, later_of(start_ns, gpu->stamp_ns));
	return (int)number;
}
VERIFIED_ONCE(run_retract, (u32 number), number)

/* The rest needs no lock. */
MODEL_FN void job_count(struct model *m, u32 metric, u32 engine, u32 owner, u64 amount)
{
	counter_add(m, series_key(metric, engine, owner_process(m, owner), 0), amount);
}

MODEL_FN void job_waited(struct model *m, u32 engine, u32 owner, u64 submit_ns, u64 start_ns)
{
	u32 process = owner_process(m, owner);
	u64 key = series_key(METRIC_JOB_WAIT, engine, process, 0);
	struct lane *lane = lane_at(m, engine, process);

	if (unlikely(!lane->wait))
		lane->wait = histogram_number(m, key);
	histogram_count(m, lane->wait, start_ns - submit_ns, false);
	span_stream(m, key, submit_ns, start_ns, 0);
}

MODEL_FN void job_completed(struct model *m, u32 engine, u32 owner, u64 submit_ns, u64 end_ns)
{
	u32 process = owner_process(m, owner);
	struct lane *lane = lane_at(m, engine, process);

	if (unlikely(!lane->latency))
		lane->latency =
			histogram_number(m, series_key(METRIC_JOB_LATENCY, engine, process, 0));
	histogram_count(m, lane->latency, end_ns - submit_ns, false);
}

/*
 * Busy time from a source that only stands in for job events. The ledger leaves all of it out once
 * a better source has claimed the figure. false from then on.
 */
MODEL_FN bool busy_estimate(struct model *m, u32 gpu, enum rank rank, u64 busy_ns)
{
	u64 key = series_key(METRIC_GPU_BUSY | METRIC_ESTIMATE, gpu_meant(gpu), PROCESS_NONE, rank);

	if (!rank_claim(m, gpu, rank))
		return false;
	cell_at(m, cell_number(m, key))->best_rank = rank;
	clock_add(m, key, busy_ns);
	return true;
}

MODEL_FN void gpu_was_reset(struct model *m, u32 gpu, u64 now_ns)
{
	u64 key = series_key(METRIC_GPU_RESETS, gpu, PROCESS_NONE, 0);

	counter_add(m, key, 1);
	span_of_gpu(m, HISTORY_POWER, key, now_ns, now_ns, 0);
}

/* Counts the seconds in which memory passed its peak, to the next 256 KiB. A leak has many. */
MODEL_FN void memory_count_rise(struct model *m, struct cell *gauge, u64 bytes, u64 now_ns)
{
	u32 metric = KEY_METRIC(gauge->key) == METRIC_GPU_MEMORY ? METRIC_GPU_MEMORY_RISES :
								   METRIC_PROCESS_MEMORY_RISES;
	u8 second = (u8)(now_ns >> 30);

	if (bytes >> 18 <= gauge->peak >> 18 || second == gauge->risen || !gauge->peak)
		return;
	gauge->risen = second;
	counter_add(m, series_key(metric, KEY_PLACE(gauge->key), KEY_PROCESS(gauge->key), 0), 1);
}

/* Sets a gauge of memory by its cell, which also keeps its peak. false if a better source keeps it. */
MODEL_FN bool memory_tell(struct model *m, u32 number, enum rank rank, u64 bytes, u64 now_ns)
{
	struct cell *gauge = cell_at(m, number);

	if (!number || !rank_prevails(&gauge->best_rank, rank))
		return false;
	gauge->value = bytes;
	memory_count_rise(m, gauge, bytes, now_ns);
	gauge->peak = later_of(gauge->peak, bytes);
	span_stream(m, gauge->key, now_ns, now_ns, bytes);
	return true;
}

/* Which of several exclusive states something is in: a power domain's, or a GPU's clocks. */
struct state {
	u32 clock; /* the cell that runs; 0 while the state is not known */
};

MODEL_FN void state_forget(struct model *m, struct state *state, u64 now_ns)
{
	struct cell *clock = cell_at(m, state->clock);

	if (!state->clock)
		return;
	span_stream(m, clock->key, clock->stamp_ns, now_ns, 0);
	clock_leave(clock, now_ns);
	state->clock = 0;
}

/* `number` is a cell of POWER_STATE or FREQUENCY_TIME. One lock of the driver covers a state. */
MODEL_FN void state_enter(struct model *m, struct state *state, u32 number, u64 now_ns)
{
	struct cell *clock;

	if (number == state->clock)
		return;
	state_forget(m, state, now_ns);
	if (!number)
		return;
	state->clock = number;
	clock = cell_at(m, number);
	clock_enter(clock, now_ns);
	clock->stamp_ns = now_ns;
}

MODEL_FN void state_change(struct model *m, struct state *state, u64 key, u64 now_ns)
{
	state_enter(m, state, cell_number(m, key), now_ns);
}

#ifndef __bpf__
/*
 * A trace has shown that what was counted of a GPU's states was false. Takes back the series of
 * `metric` whose detail has `detail` under `mask`. No clock among them may be running.
 */
static inline void states_retract(struct model *m, u32 metric, u32 gpu, u32 mask, u32 detail)
{
	for (struct cell *cell = side_store(m)->cells; cell < side_store(m)->cells + MAX_CELLS;
	     cell++)
		if (KEY_METRIC(cell->key) == metric && (KEY_DETAIL(cell->key) & mask) == detail &&
		    gpu_meant(KEY_PLACE(cell->key)) == gpu_meant(gpu)) {
			cell->value = 0;
			cell->retracted = true;
		}
}
#endif
