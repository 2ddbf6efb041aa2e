/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The ktrace events of a job-manager kbase that tell of jobs and power. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali

#if !defined(GPUSIM_KTRACE_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_KTRACE_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
SLOT_CLASS;
SLOT_EVENT(mali_JM_SUBMIT);
SLOT_EVENT(mali_JM_JOB_DONE);
SLOT_EVENT(mali_JM_MARK_FOR_RETURN_TO_JS);
SLOT_EVENT(mali_JM_BEGIN_RESET_WORKER);

PLAIN_CLASS;
PLAIN_EVENT(mali_PM_PWRON);
PLAIN_EVENT(mali_PM_PWROFF);
PLAIN_EVENT(mali_PM_PWRON_TILER);
PLAIN_EVENT(mali_PM_CORES_CHANGE_AVAILABLE);
PLAIN_EVENT(mali_PM_CORES_CHANGE_AVAILABLE_TILER);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE ktrace_events
#include <trace/define_trace.h>
