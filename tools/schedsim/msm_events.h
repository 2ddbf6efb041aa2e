/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Events with the names, fields and text of msm's. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM drm_msm_gpu

#if !defined(SCHEDSIM_MSM_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define SCHEDSIM_MSM_EVENTS_H

#include <linux/tracepoint.h>

#define SUBMIT_FIELDS __field(pid_t, pid) __field(u32, id) __field(u32, ringid)
#define SUBMIT_ASSIGN \
	__entry->pid = job->thread, __entry->id = job->serial, __entry->ringid = job->slot

/* clang-format off */
TRACE_EVENT(msm_gpu_submit,
	TP_PROTO(const struct job *job),
	TP_ARGS(job),
	TP_STRUCT__entry(SUBMIT_FIELDS),
	TP_fast_assign(SUBMIT_ASSIGN;),
	TP_printk("id=%d pid=%d ring=%d bos=1 cmds=1", __entry->id, __entry->pid, __entry->ringid));

TRACE_EVENT(msm_gpu_submit_flush,
	TP_PROTO(const struct job *job, u64 ticks),
	TP_ARGS(job, ticks),
	TP_STRUCT__entry(SUBMIT_FIELDS __field(u32, seqno) __field(u64, ticks)),
	TP_fast_assign(SUBMIT_ASSIGN; __entry->seqno = job->serial; __entry->ticks = ticks;),
	TP_printk("id=%d pid=%d ring=%d:%d ticks=%lld", __entry->id, __entry->pid, __entry->ringid,
		  __entry->seqno, __entry->ticks));

TRACE_EVENT(msm_gpu_submit_retired,
	TP_PROTO(const struct job *job, u64 start, u64 end),
	TP_ARGS(job, start, end),
	TP_STRUCT__entry(SUBMIT_FIELDS __field(u32, seqno) __field(u64, elapsed) __field(u64, clock)
			 __field(u64, start_ticks) __field(u64, end_ticks)),
	TP_fast_assign(SUBMIT_ASSIGN; __entry->seqno = job->serial;
		       __entry->elapsed = div_u64((end - start) * 625, 12); __entry->clock = gpu.mhz;
		       __entry->start_ticks = start; __entry->end_ticks = end;),
	TP_printk("id=%d pid=%d ring=%d:%d elapsed=%lld ns mhz=%lld start=%lld end=%lld", __entry->id,
		  __entry->pid, __entry->ringid, __entry->seqno, __entry->elapsed, __entry->clock,
		  __entry->start_ticks, __entry->end_ticks));

TRACE_EVENT(msm_gpu_freq_change,
	TP_PROTO(u32 mhz),
	TP_ARGS(mhz),
	TP_STRUCT__entry(__field(u32, freq)),
	TP_fast_assign(__entry->freq = mhz;),
	TP_printk("new_freq=%u", __entry->freq));

DECLARE_EVENT_CLASS(msm_gpu_power,
	TP_PROTO(u32 zero),
	TP_ARGS(zero),
	TP_STRUCT__entry(__field(u32, dummy)),
	TP_fast_assign(__entry->dummy = zero;),
	TP_printk("%u", __entry->dummy));

DEFINE_EVENT(msm_gpu_power, msm_gpu_suspend, TP_PROTO(u32 zero), TP_ARGS(zero));
DEFINE_EVENT(msm_gpu_power, msm_gpu_resume, TP_PROTO(u32 zero), TP_ARGS(zero));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE msm_events
#include <trace/define_trace.h>
