/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The events that Android asks of every GPU driver, as kbase declares them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM power

#if !defined(GPUSIM_ANDROID_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_ANDROID_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(gpu_frequency,
	TP_PROTO(u32 khz, u32 clock),
	TP_ARGS(khz, clock),
	TP_STRUCT__entry(__field(u32, state) __field(u32, gpu_id)),
	TP_fast_assign(__entry->state = khz; __entry->gpu_id = clock;),
	TP_printk("state=%lu gpu_id=%lu", (unsigned long)__entry->state,
		  (unsigned long)__entry->gpu_id));

TRACE_EVENT(gpu_work_period,
	TP_PROTO(u32 gpu, u32 uid, u64 start_ns, u64 end_ns, u64 active_ns),
	TP_ARGS(gpu, uid, start_ns, end_ns, active_ns),
	TP_STRUCT__entry(__field(u32, gpu_id) __field(u32, uid) __field(u64, start_time_ns)
			 __field(u64, end_time_ns) __field(u64, total_active_duration_ns)),
	TP_fast_assign(__entry->gpu_id = gpu; __entry->uid = uid; __entry->start_time_ns = start_ns;
		       __entry->end_time_ns = end_ns; __entry->total_active_duration_ns = active_ns;),
	TP_printk("gpu_id=%u uid=%u start_time_ns=%llu end_time_ns=%llu total_active_duration_ns=%llu",
		  __entry->gpu_id, __entry->uid, __entry->start_time_ns, __entry->end_time_ns,
		  __entry->total_active_duration_ns));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE android_events
#include <trace/define_trace.h>
