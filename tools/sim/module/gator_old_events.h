/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* kbase's gator events in the old layout: every Midgard, and Bifrost up to r16. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM mali

#if !defined(GPUSIM_GATOR_OLD_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_GATOR_OLD_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(mali_job_slots_event,
	TP_PROTO(unsigned int event, unsigned int tgid, unsigned int pid, unsigned char atom),
	TP_ARGS(event, tgid, pid, atom),
	TP_STRUCT__entry(__field(unsigned int, event_id) __field(unsigned int, tgid)
			 __field(unsigned int, pid) __field(unsigned char, job_id)),
	TP_fast_assign(__entry->event_id = event; __entry->tgid = tgid; __entry->pid = pid;
		       __entry->job_id = atom;),
	TP_printk("event=%u tgid=%u pid=%u job_id=%u", __entry->event_id, __entry->tgid,
		  __entry->pid, __entry->job_id));

#define POWER_EVENT(name) TRACE_EVENT(name, \
	TP_PROTO(unsigned int domain, unsigned long long cores), \
	TP_ARGS(domain, cores), \
	TP_STRUCT__entry(__field(unsigned int, event_id) __field(unsigned long long, value)), \
	TP_fast_assign(__entry->event_id = domain; __entry->value = cores;), \
	TP_printk("event %u = %llu", __entry->event_id, __entry->value))
POWER_EVENT(mali_pm_status);
POWER_EVENT(mali_pm_power_on);
POWER_EVENT(mali_pm_power_off);

#define SPACE_EVENT(name) TRACE_EVENT(name, \
	TP_PROTO(int space), \
	TP_ARGS(space), \
	TP_STRUCT__entry(__field(int, event_id)), \
	TP_fast_assign(__entry->event_id = space;), \
	TP_printk("event=%d", __entry->event_id))
SPACE_EVENT(mali_mmu_as_in_use);
SPACE_EVENT(mali_mmu_as_released);

TRACE_EVENT(mali_page_fault_insert_pages,
	TP_PROTO(int space, unsigned long pages),
	TP_ARGS(space, pages),
	TP_STRUCT__entry(__field(int, event_id) __field(unsigned long, value)),
	TP_fast_assign(__entry->event_id = space; __entry->value = pages;),
	TP_printk("event %d = %lu", __entry->event_id, __entry->value));

TRACE_EVENT(mali_total_alloc_pages_change,
	TP_PROTO(long long pages),
	TP_ARGS(pages),
	TP_STRUCT__entry(__field(long long int, event_id)),
	TP_fast_assign(__entry->event_id = pages;),
	TP_printk("event=%lld", __entry->event_id));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE gator_old_events
#include <trace/define_trace.h>
