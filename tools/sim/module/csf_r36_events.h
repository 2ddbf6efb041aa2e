/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The ktrace events of kbase r36 on CSF, before r38 renamed them. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali

#if !defined(GPUSIM_CSF_R36_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_CSF_R36_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
GROUP_CLASS;
GROUP_EVENT(mali_GROUP_SCHEDULE);
GROUP_EVENT(mali_GROUP_DESCHEDULE);
GROUP_EVENT(mali_GROUP_INSERT_RUNNABLE);
GROUP_EVENT(mali_CSG_SLOT_START);
GROUP_EVENT(mali_CSG_SLOT_STARTED);
GROUP_EVENT(mali_CSG_SLOT_STOP);
GROUP_EVENT(mali_CSG_SLOT_STOPPED);
GROUP_EVENT(mali_CSG_SLOT_CLEANED);
GROUP_EVENT(mali_CSG_PROGRESS_TIMER_INTERRUPT);
QUEUE_EVENT(mali_CSI_FAULT_INTERRUPT);

PLAIN_CLASS;
PLAIN_EVENT(mali_PM_GPU_ON);
PLAIN_EVENT(mali_PM_GPU_OFF);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE csf_r36_events
#include <trace/define_trace.h>
