/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* An event with the name, fields and text of Panthor's. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM panthor

#if !defined(SCHEDSIM_PANTHOR_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define SCHEDSIM_PANTHOR_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(gpu_power_status,
	TP_PROTO(const char *name, u64 shaders, u64 others),
	TP_ARGS(name, shaders, others),
	TP_STRUCT__entry(__dynamic_array(char, dev_name, strlen(name) + 1) __field(u64, shader_bitmap)
			 __field(u64, tiler_bitmap) __field(u64, l2_bitmap)),
	TP_fast_assign(strcpy(__get_str(dev_name), name); __entry->shader_bitmap = shaders;
		       __entry->tiler_bitmap = __entry->l2_bitmap = others;),
	TP_printk("%s: shader_bitmap=0x%llx tiler_bitmap=0x%llx l2_bitmap=0x%llx", __get_str(dev_name),
		  __entry->shader_bitmap, __entry->tiler_bitmap, __entry->l2_bitmap));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE panthor_events
#include <trace/define_trace.h>
