/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* kbase's gator events in the new layout, which begins with the GPU's number. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali

#if !defined(GPUSIM_GATOR_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_GATOR_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(mali_job_slots_event,
	TP_PROTO(u32 gpu, u32 event, u32 tgid, u32 pid, u8 atom),
	TP_ARGS(gpu, event, tgid, pid, atom),
	TP_STRUCT__entry(__field(u32, gpu_id) __field(u32, event_id) __field(u32, tgid)
			 __field(u32, pid) __field(u8, job_id)),
	TP_fast_assign(__entry->gpu_id = gpu; __entry->event_id = event; __entry->tgid = tgid;
		       __entry->pid = pid; __entry->job_id = atom;),
	TP_printk("gpu=%u event=%u tgid=%u pid=%u job_id=%u", __entry->gpu_id, __entry->event_id,
		  __entry->tgid, __entry->pid, __entry->job_id));

TRACE_EVENT(mali_pm_status,
	TP_PROTO(u32 gpu, u32 domain, u64 cores),
	TP_ARGS(gpu, domain, cores),
	TP_STRUCT__entry(__field(u32, gpu_id) __field(u32, event_id) __field(u64, value)),
	TP_fast_assign(__entry->gpu_id = gpu; __entry->event_id = domain; __entry->value = cores;),
	TP_printk("gpu=%u event %u = %llu", __entry->gpu_id, __entry->event_id, __entry->value));

TRACE_EVENT(mali_page_fault_insert_pages,
	TP_PROTO(u32 gpu, s32 space, u64 pages),
	TP_ARGS(gpu, space, pages),
	TP_STRUCT__entry(__field(u32, gpu_id) __field(s32, event_id) __field(u64, value)),
	TP_fast_assign(__entry->gpu_id = gpu; __entry->event_id = space; __entry->value = pages;),
	TP_printk("gpu=%u event %d = %llu", __entry->gpu_id, __entry->event_id, __entry->value));

TRACE_EVENT(mali_total_alloc_pages_change,
	TP_PROTO(u32 gpu, s64 pages),
	TP_ARGS(gpu, pages),
	TP_STRUCT__entry(__field(u32, gpu_id) __field(s64, event_id)),
	TP_fast_assign(__entry->gpu_id = gpu; __entry->event_id = pages;),
	TP_printk("gpu=%u event=%lld", __entry->gpu_id, __entry->event_id));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE gator_events
#include <trace/define_trace.h>
