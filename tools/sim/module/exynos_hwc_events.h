/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Two of the hardware counters that ChromeOS on Exynos samples at each vblank. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali_hwc

#if !defined(GPUSIM_EXYNOS_HWC_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_EXYNOS_HWC_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
#define COUNTER_EVENT(name) TRACE_EVENT(name, \
	TP_PROTO(unsigned int count), \
	TP_ARGS(count), \
	TP_STRUCT__entry(__field(unsigned int, val)), \
	TP_fast_assign(__entry->val = count;), \
	TP_printk("val=%u", __entry->val))
COUNTER_EVENT(mali_hwc_GPU_ACTIVE);
COUNTER_EVENT(mali_hwc_AXI_BEATS_READ);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE exynos_hwc_events
#include <trace/define_trace.h>
