/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Samsung's sample of the GPU's use, taken for its clock governor. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali_power

#if !defined(GPUSIM_EXYNOS_POWER_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_EXYNOS_POWER_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(mali_utilization_stats,
	TP_PROTO(int percent, int normalised, int clock),
	TP_ARGS(percent, normalised, clock),
	TP_STRUCT__entry(__field(int, util) __field(int, norm_util) __field(int, norm_freq)),
	TP_fast_assign(__entry->util = percent; __entry->norm_util = normalised;
		       __entry->norm_freq = clock;),
	TP_printk("util=%d norm_util=%d norm_freq=%d", __entry->util, __entry->norm_util,
		  __entry->norm_freq));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE exynos_power_events
#include <trace/define_trace.h>
