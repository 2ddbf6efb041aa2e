/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A tracepoint's record, decoded alike from a BPF context, a tracefs page or a line of text. */
#pragma once

#include "model/types.h"

#define EVENT_FIELDS 10
#define EVENT_STRINGS 2
#define EVENT_STRING_SIZE 32
#define EVENT_MESSAGE_SIZE 64

struct event {
	u64 value[EVENT_FIELDS]; /* in the order of the driver's field list; 0 when absent */
	union {
		char string[EVENT_STRINGS]
			   [EVENT_STRING_SIZE];	  /* string fields in order, zero-padded */
		char message[EVENT_MESSAGE_SIZE]; /* or one longer text */
	};
	u32 present; /* a bit for each field that this kernel's record has */
	u32 tag;     /* the driver's own number for the event */
	u32 tid;     /* the running task, which in an interrupt is a bystander */
	u32 tgid;    /* its process; 0 where the feed cannot tell */
};

MODEL_FN bool event_has(const struct event *event, u32 field)
{
	return event->present >> field & 1;
}

/* The running process, or the running thread where the feed knows no better. */
MODEL_FN u32 event_pid(const struct event *event)
{
	return event->tgid ? event->tgid : event->tid;
}

enum field_storage {
	STORED_NOWHERE,
	STORED_UNSIGNED,
	STORED_SIGNED,
	STORED_ARRAY,	 /* a string in the record */
	STORED_DATA_LOC, /* a string behind the record, found by offset and length */
	STORED_POINTER,	 /* a string in kernel memory */
	STORED_MESSAGE,	 /* like STORED_DATA_LOC, for `message`; not in a BPF program */
};

/* Where a `format` file puts a field. */
struct field_layout {
	u16 offset;
	u8 size;
	u8 storage;
};

struct event_layout {
	struct field_layout fields[EVENT_FIELDS];
	u32 tag;
	u32 id; /* the event's number in this kernel */
};

#define MAX_RECORD_EVENTS 48

enum cpu_kind {
	CPU_X86_64,
	CPU_ARM64,
	CPU_ARM,
	CPU_RISCV64,
};

/* What the loader tells every BPF object before loading it. The verifier sees constants. */
struct probe_config {
	u16 cpu;
	u16 word_size;	 /* of the kernel, which need not be the loader's */
	u32 typed_tasks; /* the kernel's own BTF lets a program load the running task's fields */
	struct event_layout layouts[MAX_RECORD_EVENTS]; /* in the order of the driver's events */
};
