// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "feeds/perfetto/typed.h"

#include <stddef.h>

#define FENCE "context driver seqno timeline"
#define OLD_JOB "entity fence hw_job_count id job_count name"
#define JOB "name job_count hw_job_count dev fence_context fence_seqno client_id"
#define MCU "kctx_tgid kctx_id info_val"

static const struct typed_event events[] = {
	{ 3, "tracing_mark_write", "- buf" },
	{ 16, "clock_set_rate", "name state cpu_id" },
	{ 235, "task_newtask", "pid comm clone_flags" },
	{ 236, "task_rename", "pid - newcomm" },
	{ 238, "sched_process_exit", "comm pid" },
	{ 316, "fence_init", FENCE },
	{ 319, "fence_signaled", FENCE },
	{ 322, "clk_set_rate", "name rate" },
	{ 332, "gpu_frequency", "gpu_id state" },
	{ 340, "gpu_mem_total", "gpu_id pid size" },
	{ 341, "thermal_temperature", "id temp temp_prev thermal_zone" },
	{ 342, "cdev_update", "target type" },
	{ 409, "drm_vblank_event", "crtc high_prec seq time" },
	{ 410, "drm_vblank_event_delivered", "crtc file seq" },
	{ 411, "drm_sched_job", OLD_JOB },
	{ 412, "drm_run_job", OLD_JOB },
	{ 413, "drm_sched_process_job", "fence" },
	{ 414, "dma_fence_init", FENCE },
	{ 415, "dma_fence_emit", FENCE },
	{ 416, "dma_fence_signaled", FENCE },
	{ 417, "dma_fence_wait_start", FENCE },
	{ 418, "dma_fence_wait_end", FENCE },
	{ 488, "gpu_work_period", "gpu_id uid start_time_ns end_time_ns total_active_duration_ns" },
	{ 489, "rpm_status", "name status" },
	{ 509, "gpu_frequency", "gpu_freq gpu_id" },
	{ 518, "mali_PM_MCU_IN_SLEEP", MCU },
	{ 519, "mali_PM_MCU_OFF", MCU },
	{ 520, "mali_PM_MCU_ON", MCU },
	{ 523, "mali_PM_MCU_ON_HALT", MCU },
	{ 528, "mali_PM_MCU_ON_SLEEP_INITIATE", MCU },
	{ 530, "mali_PM_MCU_PEND_ON_RELOAD", MCU },
	{ 534, "adreno_cmdbatch_queued", "id timestamp queued flags prio" },
	{ 535, "adreno_cmdbatch_submitted",
	  "id timestamp inflight flags ticks secs usecs prio rb_id" },
	{ 536, "adreno_cmdbatch_sync", "id timestamp ticks prio" },
	{ 537, "adreno_cmdbatch_retired",
	  "id timestamp inflight recovery flags start retire prio rb_id - - q_inflight fault_recovery - submitted_to_rb retired_on_gmu active" },
	{ 541, "devfreq_frequency", "dev_name freq prev_freq busy_time total_time" },
	{ 548, "gpu_power_state", "change_ns from_state to_state" },
	{ 592, "drm_sched_job_done", "fence_context fence_seqno" },
	{ 593, "drm_sched_job_queue", JOB },
	{ 594, "drm_sched_job_run", JOB },
};

const struct typed_event *typed_event_find(u32 number)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].number == number)
			return &events[i];
	return NULL;
}
