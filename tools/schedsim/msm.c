// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* How msm uses the scheduler, and the events that it fires beside the scheduler's. */
#include <linux/moduleparam.h>

#include "schedsim.h"

#ifdef CONFIG_TRACE_GPU_MEM
#include <trace/events/gpu_mem.h>
#define CREATE_TRACE_POINTS
#else
#define CREATE_TRACE_POINTS
#include <trace/events/gpu_mem.h>
#endif
#include "msm_events.h"

/* Before the 6xx there is no flush event, and a retired submit has no times. */
static bool adreno_3xx;
module_param(adreno_3xx, bool, 0444);

/* The always-on counter: 19.2 MHz, from an origin of its own. */
static u64 ticks_at(u64 ns)
{
	return adreno_3xx ? 0 : 5000000000ULL + div_u64(ns * 12, 625);
}

static void submitted(const struct job *job)
{
	trace_msm_gpu_submit(job);
}

static void flushed(const struct job *job)
{
	if (!adreno_3xx)
		trace_msm_gpu_submit_flush(job, ticks_at(ktime_get_ns()));
}

static void retired(const struct job *job)
{
	trace_msm_gpu_submit_retired(job, ticks_at(job->start_ns), ticks_at(job->end_ns));
}

static void power_changed(bool on)
{
	if (on)
		trace_msm_gpu_resume(0);
	else
		trace_msm_gpu_suspend(0);
}

static void clock_changed(unsigned long hertz)
{
	trace_msm_gpu_freq_change(hertz / 1000000);
}

static void memory_changed(pid_t pid, u64 bytes, u64 total_bytes)
{
	trace_gpu_mem_total(0, 0, total_bytes);
	trace_gpu_mem_total(0, pid, bytes);
}

static const struct shape msm = {
	.name = "msm",
	.gpu_driver = "adreno",
	.card_driver = "msm_dpu",
	.rings = { "ring0" },
	.engines = { "gpu" },
	.in_flight = 8,
	.has_fdinfo = true,
	.submitted = submitted,
	.flushed = flushed,
	.retired = retired,
	.power_changed = power_changed,
	.clock_changed = clock_changed,
	.memory_changed = memory_changed,
};

const struct shape *shape_find(const char *name)
{
	return &msm;
}
