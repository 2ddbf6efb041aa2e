// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The words of late frames, their fields in a dump, and lists of them. */
#include "snapshots/late_frame.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "snapshots/decimal.h"
#include "util/text.h"

const struct late_word late_words[] = {
	{ "cause", "gpu", "the GPU finished late" },
	{ "cause", "app", "the app committed late" },
	{ "cause", "no-commit", "the compositor committed nothing" },
	{ "cause", "cpu", "its thread was late" },
	{ "cause", "compositor", "the compositor was late" },
	{ "cause", "display", "the display path was late" },
	{ "cause", "unknown", "cause unknown" },
	{ "reason", "own-work", "the frame's own work" },
	{ "reason", "other-process", "another process" },
	{ "reason", "clock", "a low clock" },
	{ "reason", "throttled", "a capped clock" },
	{ "reason", "power-up", "a power-up" },
	{ "reason", "app-deadline", "the app's own CPU or GPU work" },
	{ "reason", "page-fault", "a page fault" },
	{ "reason", "reset", "a hang and reset" },
	{ "state", "running", "running" },
	{ "state", "runnable", "waiting for a CPU" },
	{ "state", "blocked", "blocked" },
	{ "state", "io", "waiting for I/O" },
	{ "state", "lock", "waiting for a lock" },
	{ "state", "fence", "waiting for a fence" },
	{ "state", "poll", "waiting for an event" },
	{ "state", "sleep", "asleep" },
	{ NULL },
};

enum field_kind {
	WHOLE,
	BILLIONTHS, /* of a second, or of a share; in a u64 or a struct optional */
	TEXT,
	FLAG,
	OBJECT,
	LIST, /* of LATE_LISTED objects */
};

struct field {
	const char *key;
	size_t offset, size;
	enum field_kind kind;
	const struct field *inner;
	bool required;
};

#define AT(type, member) offsetof(struct type, member), sizeof(((struct type *)0)->member)

static const struct field process_fields[] = {
	{ "pid", AT(late_process, pid), TEXT },
	{ "comm", AT(late_process, comm), TEXT },
	{ "seconds", AT(late_process, ns), BILLIONTHS },
	{ NULL },
};

static const struct field uid_fields[] = {
	{ "uid", AT(late_uid, uid), TEXT },
	{ "busy_share", AT(late_uid, busy_ppb), BILLIONTHS },
	{ NULL },
};

static const struct field gpu_fields[] = {
	{ "busy_share", AT(late_gpu, busy_ppb), BILLIONTHS },
	{ "busy_over_seconds", AT(late_gpu, busy_over_ns), BILLIONTHS },
	{ "basis", AT(late_gpu, basis), TEXT },
	{ "processes", AT(late_gpu, processes), LIST, process_fields },
	{ "uids", AT(late_gpu, uids), LIST, uid_fields },
	{ "power_ups", AT(late_gpu, power_ups), WHOLE },
	{ "power_up_seconds", AT(late_gpu, power_up_ns), BILLIONTHS },
	{ "page_faults", AT(late_gpu, page_faults), WHOLE },
	{ "page_fault_seconds", AT(late_gpu, page_fault_ns), BILLIONTHS },
	{ "incomplete", AT(late_gpu, incomplete), FLAG },
	{ NULL },
};

static const struct field stage_fields[LATE_STAGES + 1] = {
	{ "before-commit", AT(late_frame, stage_ns[0]), BILLIONTHS },
	{ "wait-fence", AT(late_frame, stage_ns[1]), BILLIONTHS },
	{ "wait-apply", AT(late_frame, stage_ns[2]), BILLIONTHS },
	{ "wait-flip", AT(late_frame, stage_ns[3]), BILLIONTHS },
};

static const struct field cpu_fields[CPU_STATES + 1] = {
	{ "running", AT(late_frame, cpu_ns[CPU_RUNNING]), BILLIONTHS },
	{ "runnable", AT(late_frame, cpu_ns[CPU_RUNNABLE]), BILLIONTHS },
	{ "blocked", AT(late_frame, cpu_ns[CPU_BLOCKED]), BILLIONTHS },
	{ "io", AT(late_frame, cpu_ns[CPU_IO]), BILLIONTHS },
	{ "lock", AT(late_frame, cpu_ns[CPU_LOCK]), BILLIONTHS },
	{ "fence", AT(late_frame, cpu_ns[CPU_FENCE]), BILLIONTHS },
	{ "poll", AT(late_frame, cpu_ns[CPU_POLL]), BILLIONTHS },
	{ "sleep", AT(late_frame, cpu_ns[CPU_SLEEP]), BILLIONTHS },
};

static const struct field frame_fields[] = {
	{ "at_seconds", AT(late_frame, at_ns), BILLIONTHS, .required = true },
	{ "late_seconds", AT(late_frame, late_ns), BILLIONTHS, .required = true },
	{ "interval_seconds", AT(late_frame, interval_ns), BILLIONTHS },
	{ "cadence_seconds", AT(late_frame, cadence_ns), BILLIONTHS },
	{ "refresh_period_seconds", AT(late_frame, period_ns), BILLIONTHS },
	{ "held_seconds", AT(late_frame, held_ns), BILLIONTHS },
	{ "card", AT(late_frame, card), TEXT },
	{ "crtc", AT(late_frame, crtc), TEXT },
	{ "cause", AT(late_frame, cause), TEXT },
	{ "reason", AT(late_frame, reason), TEXT },
	{ "blocker", AT(late_frame, blocker), TEXT },
	{ "estimate", AT(late_frame, estimate), FLAG },
	{ "pid", AT(late_frame, process.pid), TEXT },
	{ "comm", AT(late_frame, process.comm), TEXT },
	{ "framebuffer", AT(late_frame, framebuffer), WHOLE },
	{ "frequency_hertz", AT(late_frame, hertz), WHOLE },
	{ "stages", 0, 0, OBJECT, stage_fields },
	{ "gpu", AT(late_frame, gpu), OBJECT, gpu_fields },
	{ "target_seconds", AT(late_frame, target_ns), BILLIONTHS },
	{ "state", AT(late_frame, state), TEXT },
	{ "cpu", 0, 0, OBJECT, cpu_fields },
	{ "client", AT(late_frame, client), OBJECT, process_fields },
	{ NULL },
};

const struct late_word *late_word_find(const char *key, const char *name)
{
	for (const struct late_word *word = late_words; word->key; word++)
		if (!strcmp(word->key, key) && !strcmp(word->name, name))
			return word;
	return NULL;
}

const char *late_stage_name(unsigned int stage)
{
	return stage_fields[stage].key;
}

const char *late_state_name(enum cpu_state state)
{
	return cpu_fields[state].key;
}

enum cpu_state late_state_find(const char *name)
{
	enum cpu_state state = CPU_RUNNING;

	while (state < CPU_STATES && strcmp(name, late_state_name(state)) != 0)
		state++;
	return state;
}

const char *late_kind_key(enum late_kind kind)
{
	static const char *const keys[] = { "late_frames", "app_late_frames", "app_pauses" };

	return keys[kind];
}

/* NULL when nothing in it is known. The tables bound the depth. */
// NOLINTNEXTLINE(misc-no-recursion)
static json_t *write_fields(const struct field *field, const void *record)
{
	json_t *object = NULL;

	for (; field->key; field++) {
		const void *at = (const char *)record + field->offset;
		json_t *value = NULL, *item;

		if (field->kind == TEXT) {
			value = *(const char *)at ? json_string(at) : NULL;
		} else if (field->kind == FLAG) {
			value = *(const bool *)at ? json_true() : NULL;
		} else if (field->kind == OBJECT) {
			value = write_fields(field->inner, at);
		} else if (field->kind == LIST) {
			for (size_t i = 0; i < field->size; i += field->size / LATE_LISTED)
				if ((item = write_fields(field->inner, (const char *)at + i)))
					json_array_append_new(value = value ?: json_array(), item);
		} else if (*(const u64 *)at || field->required) {
			u64 number = field->size == sizeof(u64) ?
					     *(const u64 *)at :
					     ((const struct optional *)at)->value;

			value = field->kind == WHOLE ? json_integer((json_int_t)number) :
						       json_real((double)number / 1e9);
		}
		if (value)
			json_object_set_new(object = object ?: json_object(), field->key, value);
	}
	return object;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void read_fields(const struct field *field, void *record, const json_t *object)
{
	for (; field->key; field++) {
		const json_t *value = json_object_get(object, field->key);
		double real = json_number_value(value);
		void *at = (char *)record + field->offset;

		if (field->kind == TEXT) {
			text_to_utf8(at, field->size, json_string_value(value) ?: "",
				     json_string_length(value));
		} else if (field->kind == FLAG) {
			*(bool *)at = json_is_true(value);
		} else if (field->kind == OBJECT) {
			read_fields(field->inner, at, value);
		} else if (field->kind == LIST) {
			for (size_t i = 0; i < LATE_LISTED; i++)
				read_fields(field->inner,
					    (char *)at + i * (field->size / LATE_LISTED),
					    json_array_get(value, i));
		} else if (json_is_number(value) && real >= 0 && real < 1e10) {
			u64 number = (u64)round(field->kind == WHOLE ? real : real * 1e9);

			if (field->size == sizeof(u64))
				*(u64 *)at = number;
			else
				*(struct optional *)at = (struct optional){ true, number };
		}
	}
}

json_t *late_frame_to_json(const struct late_frame *frame)
{
	return write_fields(frame_fields, frame);
}

void late_frame_from_json(struct late_frame *frame, const json_t *object)
{
	memset(frame, 0, sizeof(*frame));
	read_fields(frame_fields, frame, object);
}

int late_list_insert(struct late_list *list, size_t at, const struct late_frame *frame)
{
	struct late_frame *items = reallocarray(list->items, list->count + 1, sizeof(*items));

	if (!items)
		return -ENOMEM;
	list->items = items;
	memmove(items + at + 1, items + at, (list->count++ - at) * sizeof(*items));
	memcpy(items + at, frame, sizeof(*items));
	return 0;
}

void late_list_remove(struct late_list *list, size_t at)
{
	memmove(list->items + at, list->items + at + 1,
		(--list->count - at) * sizeof(*list->items));
}

int late_frame_compare(const struct late_frame *a, const struct late_frame *b)
{
	/* Stored dumps have their ties in the order of this text. */
	if (a->at_ns != b->at_ns)
		return strcmp(decimal_seconds(a->at_ns).text, decimal_seconds(b->at_ns).text);
	return memcmp((const void *)a, (const void *)b, sizeof(*a));
}

bool late_list_has(const struct late_list *list, const struct late_frame *frame)
{
	late_list_for_each(listed, list)
		if (listed->at_ns == frame->at_ns && !late_frame_compare(listed, frame))
			return true;
	return false;
}

void late_list_clear(struct late_list *list)
{
	free(list->items);
	*list = (struct late_list){ 0 };
}
