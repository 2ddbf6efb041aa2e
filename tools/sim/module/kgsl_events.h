/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The Adreno driver's events, with the records of Linux 4.4. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kgsl

#if !defined(GPUSIM_KGSL_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define GPUSIM_KGSL_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
#define BATCH_FLAGS (__entry->flags ? \
	__print_flags(__entry->flags, "|", { BATCH_SYNC, "SYNC" }, { BATCH_EOF, "EOF" }) : "none")
#define ASSIGN_BATCH __entry->id = batch->context; __entry->timestamp = batch->timestamp; \
	__entry->flags = batch->flags; __entry->prio = 8;
#define RING_FIELDS __field(int, prio) __field(int, rb_id) __field(unsigned int, rptr) \
	__field(unsigned int, wptr) __field(int, q_inflight)
#define ASSIGN_RING __entry->inflight = __entry->q_inflight = inflight; \
	__entry->rb_id = __entry->rptr = __entry->wptr = 0;

TRACE_EVENT(adreno_cmdbatch_queued,
	TP_PROTO(const struct batch *batch, unsigned int queued),
	TP_ARGS(batch, queued),
	TP_STRUCT__entry(__field(unsigned int, id) __field(unsigned int, timestamp)
			 __field(unsigned int, queued) __field(unsigned int, flags)
			 __field(unsigned int, prio)),
	TP_fast_assign(ASSIGN_BATCH __entry->queued = queued;),
	TP_printk("ctx=%u ctx_prio=%u ts=%u queued=%u flags=%s", __entry->id, __entry->prio,
		  __entry->timestamp, __entry->queued, BATCH_FLAGS));

TRACE_EVENT(adreno_cmdbatch_submitted,
	TP_PROTO(const struct batch *batch, int inflight, uint64_t ticks),
	TP_ARGS(batch, inflight, ticks),
	TP_STRUCT__entry(__field(unsigned int, id) __field(unsigned int, timestamp)
			 __field(int, inflight) __field(unsigned int, flags) __field(uint64_t, ticks)
			 __field(unsigned long, secs) __field(unsigned long, usecs) RING_FIELDS),
	TP_fast_assign(ASSIGN_BATCH ASSIGN_RING __entry->ticks = ticks;
		       __entry->secs = __entry->usecs = 0;),
	TP_printk("ctx=%u ctx_prio=%d ts=%u inflight=%d flags=%s ticks=%lld time=%lu.%0lu rb_id=%d r/w=%x/%x, q_inflight=%d",
		  __entry->id, __entry->prio, __entry->timestamp, __entry->inflight, BATCH_FLAGS,
		  __entry->ticks, __entry->secs, __entry->usecs, __entry->rb_id, __entry->rptr,
		  __entry->wptr, __entry->q_inflight));

TRACE_EVENT(adreno_cmdbatch_retired,
	TP_PROTO(const struct batch *batch, int inflight),
	TP_ARGS(batch, inflight),
	TP_STRUCT__entry(__field(unsigned int, id) __field(unsigned int, timestamp)
			 __field(int, inflight) __field(unsigned int, recovery)
			 __field(unsigned int, flags) __field(uint64_t, start)
			 __field(uint64_t, retire) RING_FIELDS __field(unsigned long, fault_recovery)),
	TP_fast_assign(ASSIGN_BATCH ASSIGN_RING __entry->start = batch->start_ticks;
		       __entry->retire = batch->retire_ticks;
		       __entry->recovery = __entry->fault_recovery = 0;),
	TP_printk("ctx=%u ctx_prio=%d ts=%u inflight=%d recovery=%s flags=%s start=%lld retire=%lld rb_id=%d, r/w=%x/%x, q_inflight=%d",
		  __entry->id, __entry->prio, __entry->timestamp, __entry->inflight, "none",
		  BATCH_FLAGS, __entry->start, __entry->retire, __entry->rb_id, __entry->rptr,
		  __entry->wptr, __entry->q_inflight));

TRACE_EVENT(adreno_cmdbatch_fault,
	TP_PROTO(const struct batch *batch, unsigned int fault),
	TP_ARGS(batch, fault),
	TP_STRUCT__entry(__field(unsigned int, id) __field(unsigned int, timestamp)
			 __field(unsigned int, fault)),
	TP_fast_assign(__entry->id = batch->context; __entry->timestamp = batch->timestamp;
		       __entry->fault = fault;),
	TP_printk("ctx=%u ts=%u type=%s", __entry->id, __entry->timestamp, "hard"));

#define STATE_EVENT(name) TRACE_EVENT(name, \
	TP_PROTO(const char *device, unsigned int state), \
	TP_ARGS(device, state), \
	TP_STRUCT__entry(__string(device_name, device) __field(unsigned int, state)), \
	TP_fast_assign(sim_assign_str(device_name, device); __entry->state = state;), \
	TP_printk("d_name=%s state=%s", __get_str(device_name), \
		  __entry->state == STATE_ACTIVE ? "ACTIVE" : "SLUMBER"))
STATE_EVENT(kgsl_pwr_request_state);
STATE_EVENT(kgsl_pwr_set_state);

TRACE_EVENT(kgsl_pwrlevel,
	TP_PROTO(const char *device, unsigned int hertz, unsigned int before),
	TP_ARGS(device, hertz, before),
	TP_STRUCT__entry(__string(device_name, device) __field(unsigned int, pwrlevel)
			 __field(unsigned int, freq) __field(unsigned int, prev_pwrlevel)
			 __field(unsigned int, prev_freq)),
	TP_fast_assign(sim_assign_str(device_name, device); __entry->freq = hertz;
		       __entry->prev_freq = before; __entry->pwrlevel = __entry->prev_pwrlevel = 0;),
	TP_printk("d_name=%s pwrlevel=%d freq=%d prev_pwrlevel=%d prev_freq=%d",
		  __get_str(device_name), __entry->pwrlevel, __entry->freq, __entry->prev_pwrlevel,
		  __entry->prev_freq));

TRACE_EVENT(kgsl_mmu_pagefault,
	TP_PROTO(const char *device, unsigned int page, unsigned int pid, const char *access),
	TP_ARGS(device, page, pid, access),
	TP_STRUCT__entry(__string(device_name, device) __field(unsigned int, page)
			 __field(unsigned int, pt) __string(op, access)),
	TP_fast_assign(sim_assign_str(device_name, device); sim_assign_str(op, access);
		       __entry->page = page; __entry->pt = pid;),
	TP_printk("d_name=%s page=0x%08x pt=%u op=%s", __get_str(device_name), __entry->page,
		  __entry->pt, __get_str(op)));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE kgsl_events
#include <trace/define_trace.h>
