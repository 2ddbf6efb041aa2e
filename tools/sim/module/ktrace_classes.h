/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The shapes of kbase's ktrace events from r27 on: pointers in, the context's ids in the record. */
#ifndef GPUSIM_KTRACE_CLASSES_H
#define GPUSIM_KTRACE_CLASSES_H

/* clang-format off */
#define ASSIGN_CONTEXT \
	__entry->kctx_tgid = kctx ? kctx->tgid : 0; \
	__entry->kctx_id = kctx ? kctx->id : 0; \
	__entry->info_val = info;

#define PLAIN_CLASS DECLARE_EVENT_CLASS(plain, \
	TP_PROTO(const struct kbase_context *kctx, u64 info), \
	TP_ARGS(kctx, info), \
	TP_STRUCT__entry(__field(pid_t, kctx_tgid) __field(u32, kctx_id) __field(u64, info_val)), \
	TP_fast_assign(ASSIGN_CONTEXT), \
	TP_printk("kctx=%d_%u info=0x%llx", __entry->kctx_tgid, __entry->kctx_id, __entry->info_val))
#define PLAIN_EVENT(name) DEFINE_EVENT(plain, name, \
	TP_PROTO(const struct kbase_context *kctx, u64 info), \
	TP_ARGS(kctx, info))

#define SLOT_CLASS DECLARE_EVENT_CLASS(job_slot, \
	TP_PROTO(const struct kbase_context *kctx, unsigned int slot, u64 info), \
	TP_ARGS(kctx, slot, info), \
	TP_STRUCT__entry(__field(pid_t, kctx_tgid) __field(u32, kctx_id) \
			 __field(unsigned int, jobslot) __field(u64, info_val)), \
	TP_fast_assign(ASSIGN_CONTEXT __entry->jobslot = slot;), \
	TP_printk("kctx=%d_%u jobslot=%u info=0x%llx", __entry->kctx_tgid, __entry->kctx_id, \
		  __entry->jobslot, __entry->info_val))
#define SLOT_EVENT(name) DEFINE_EVENT(job_slot, name, \
	TP_PROTO(const struct kbase_context *kctx, unsigned int slot, u64 info), \
	TP_ARGS(kctx, slot, info))

/* A context here has one group, which stands where the real events take a group and a queue. */
#define GROUP_CLASS DECLARE_EVENT_CLASS(group, \
	TP_PROTO(const struct kbase_device *kbdev, const struct kbase_context *kctx, \
		 const void *queue, u64 info), \
	TP_ARGS(kbdev, kctx, queue, info), \
	TP_STRUCT__entry(__field(u64, info_val) __field(pid_t, kctx_tgid) __field(u32, kctx_id) \
			 __field(u8, group_handle) __field(s8, csg_nr) __field(u8, slot_prio) \
			 __field(s8, csi_index)), \
	TP_fast_assign(ASSIGN_CONTEXT __entry->group_handle = 0; __entry->csi_index = -1; \
		       __entry->csg_nr = kctx->group.csg_nr; \
		       __entry->slot_prio = kctx->group.csg_nr < 0 ? 0 : 15 - kctx->group.csg_nr;), \
	TP_printk("kctx=%d_%u group=%u slot=%d prio=%u info=0x%llx", __entry->kctx_tgid, \
		  __entry->kctx_id, __entry->group_handle, __entry->csg_nr, __entry->slot_prio, \
		  __entry->info_val))
#define GROUP_EVENT(name) DEFINE_EVENT(group, name, \
	TP_PROTO(const struct kbase_device *kbdev, const struct kbase_context *kctx, \
		 const void *queue, u64 info), \
	TP_ARGS(kbdev, kctx, queue, info))
#define QUEUE_EVENT(name) DEFINE_EVENT_PRINT(group, name, \
	TP_PROTO(const struct kbase_device *kbdev, const struct kbase_context *kctx, \
		 const void *queue, u64 info), \
	TP_ARGS(kbdev, kctx, queue, info), \
	TP_printk("kctx=%d_%u group=%u slot=%d prio=%u csi=%d info=0x%llx", __entry->kctx_tgid, \
		  __entry->kctx_id, __entry->group_handle, __entry->csg_nr, __entry->slot_prio, \
		  __entry->csi_index, __entry->info_val))
/* clang-format on */

/* For a playable: the context that an event's first two numbers name. */
#define PLAYED_CONTEXT(v) (&(struct kbase_context){ .tgid = (v)[0], .id = (v)[1] })

#endif
