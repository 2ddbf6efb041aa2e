/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* kbase's sysgraph events. The record's first two fields are the arguments swapped. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali

#if !defined(GPUSIM_SYSGRAPH_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_SYSGRAPH_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(sysgraph,
	TP_PROTO(enum sysgraph_msg message, unsigned int context, unsigned int atom),
	TP_ARGS(message, context, atom),
	TP_STRUCT__entry(__field(unsigned int, proc_id) __field(enum sysgraph_msg, message)
			 __field(unsigned int, atom_id)),
	TP_fast_assign(__entry->proc_id = context; __entry->message = message;
		       __entry->atom_id = atom;),
	TP_printk("msg=%u proc_id=%u, param1=%d", __entry->message, __entry->proc_id,
		  __entry->atom_id));

TRACE_EVENT(sysgraph_gpu,
	TP_PROTO(enum sysgraph_msg message, unsigned int context, unsigned int atom,
		 unsigned int slot),
	TP_ARGS(message, context, atom, slot),
	TP_STRUCT__entry(__field(unsigned int, proc_id) __field(enum sysgraph_msg, message)
			 __field(unsigned int, atom_id) __field(unsigned int, js)),
	TP_fast_assign(__entry->proc_id = context; __entry->message = message;
		       __entry->atom_id = atom; __entry->js = slot;),
	TP_printk("msg=%u proc_id=%u, param1=%d, param2=%d", __entry->message, __entry->proc_id,
		  __entry->atom_id, __entry->js));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE sysgraph_events
#include <trace/define_trace.h>
