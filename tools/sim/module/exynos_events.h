/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Samsung's job events, which print as Android's asynchronous markers. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali_systrace

#if !defined(GPUSIM_EXYNOS_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_EXYNOS_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
#define JOB_EVENT(name, edge) TRACE_EVENT(name, \
	TP_PROTO(const char *kind, unsigned int tgid, unsigned int pid, unsigned char atom, \
		 unsigned int context), \
	TP_ARGS(kind, tgid, pid, atom, context), \
	TP_STRUCT__entry(__string(ev_str, kind) __field(unsigned int, tgid) \
			 __field(unsigned int, pid) __field(unsigned char, job_id) \
			 __field(unsigned int, ctx_id)), \
	TP_fast_assign(sim_assign_str(ev_str, kind); __entry->tgid = tgid; __entry->pid = pid; \
		       __entry->job_id = atom; __entry->ctx_id = context;), \
	TP_printk("tracing_mark_write: " edge "|%d|%s|%d|0|0|0|0|0|%d%d%d", __entry->tgid, \
		  __get_str(ev_str), __entry->job_id, __entry->tgid, __entry->job_id, __entry->ctx_id))
JOB_EVENT(mali_job_systrace_event_start, "S");
JOB_EVENT(mali_job_systrace_event_stop, "F");
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE exynos_events
#include <trace/define_trace.h>
