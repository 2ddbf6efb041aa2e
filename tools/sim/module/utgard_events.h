/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The Utgard driver's events for jobs and counters. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali

#if !defined(GPUSIM_UTGARD_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_UTGARD_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(mali_timeline_event,
	TP_PROTO(unsigned int event, unsigned int d0, unsigned int d1, unsigned int d2,
		 unsigned int d3, unsigned int d4),
	TP_ARGS(event, d0, d1, d2, d3, d4),
	TP_STRUCT__entry(__field(unsigned int, event_id) __field(unsigned int, d0)
			 __field(unsigned int, d1) __field(unsigned int, d2)
			 __field(unsigned int, d3) __field(unsigned int, d4)),
	TP_fast_assign(__entry->event_id = event; __entry->d0 = d0; __entry->d1 = d1;
		       __entry->d2 = d2; __entry->d3 = d3; __entry->d4 = d4;),
	TP_printk("event=%d", __entry->event_id));

TRACE_EVENT(mali_core_active,
	TP_PROTO(pid_t pid, unsigned int active, unsigned int is_gp, unsigned int core,
		 unsigned int builder, unsigned int flush),
	TP_ARGS(pid, active, is_gp, core, builder, flush),
	TP_STRUCT__entry(__field(pid_t, pid) __field(unsigned int, active)
			 __field(unsigned int, core_type) __field(unsigned int, core_id)
			 __field(unsigned int, frame_builder_id) __field(unsigned int, flush_id)),
	TP_fast_assign(__entry->pid = pid; __entry->active = active; __entry->core_type = is_gp;
		       __entry->core_id = core; __entry->frame_builder_id = builder;
		       __entry->flush_id = flush;),
	TP_printk("%s|%d|%s%i:%x|%d", __entry->active ? "S" : "F", __entry->pid,
		  __entry->core_type ? "GP" : "PP", __entry->core_id, __entry->flush_id,
		  __entry->frame_builder_id));

/* The real record never gets the value: only the raw argument has it. */
TRACE_EVENT(mali_hw_counter,
	TP_PROTO(unsigned int counter, unsigned int value),
	TP_ARGS(counter, value),
	TP_STRUCT__entry(__field(unsigned int, counter_id) __field(unsigned int, value)),
	TP_fast_assign(__entry->counter_id = counter; __entry->value = 0;),
	TP_printk("event %d = %d", __entry->counter_id, __entry->value));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE utgard_events
#include <trace/define_trace.h>
