// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Reads and writes a recording's notes: the time, names of tasks, and context. */
#include <ctype.h>
#include <string.h>

#include "feeds/text/notes.h"

#define MAX_ID 0xfffffffeU

static bool take_word(struct slice *note, const char *word)
{
	size_t length = strlen(word);

	if (note->length < length || memcmp(note->text, word, length) != 0)
		return false;
	note->text += length;
	note->length -= length;
	return true;
}

static bool take_id(struct slice *note, u32 *id)
{
	u64 value = 0;
	size_t digits = 0;

	for (; digits < note->length && isdigit((u8)note->text[digits]) && value <= MAX_ID;
	     digits++)
		value = value * 10 + (note->text[digits] - '0');
	note->text += digits;
	note->length -= digits;
	*id = value;
	return digits && value <= MAX_ID && (!note->length || take_word(note, " "));
}

static bool read_task(struct observer *observer, struct slice note)
{
	u32 tid, tgid;

	if (!take_id(&note, &tid) || !take_id(&note, &tgid))
		return false;
	observer_task(observer, tid, tgid, note.text, note.length);
	return true;
}

static bool read_process(struct observer *observer, const json_t *process)
{
	json_int_t pid = json_integer_value(json_object_get(process, "pid"));
	const char *comm = json_string_value(json_object_get(process, "comm"));
	const json_t *uid = json_object_get(process, "uid");

	if (pid <= 0 || pid > MAX_ID)
		return false;
	if (comm)
		observer_task(observer, pid, pid, comm, strlen(comm));
	observer_describe(observer, pid, json_string_value(json_object_get(process, "app")),
			  json_is_integer(uid) ? (u32)json_integer_value(uid) : UID_NONE);
	return true;
}

static bool read_context(struct observer *observer, json_t *context)
{
	const char *key;
	json_t *value;

	json_object_foreach(context, key, value)
		observer_context(observer, key, json_incref(value));
	return true;
}

enum note_kind trace_note_read(struct observer *observer, struct slice note, u64 *time_ns)
{
	bool is_process, read;
	json_t *object;

	if (take_word(&note, "time "))
		return trace_line_seconds(note.text, time_ns) ? NOTE_TIME : NOTE_UNREADABLE;
	if (take_word(&note, "task "))
		return read_task(observer, note) ? NOTE_TAKEN : NOTE_UNREADABLE;
	is_process = take_word(&note, "process ");
	if (!is_process && !take_word(&note, "context "))
		return NOTE_TAKEN;
	object = json_loadb(note.text, note.length, 0, NULL);
	read = json_is_object(object) &&
	       (is_process ? read_process(observer, object) : read_context(observer, object));
	json_decref(object);
	return read ? NOTE_TAKEN : NOTE_UNREADABLE;
}

void trace_note_write(FILE *file, const char *kind, const json_t *object)
{
	fprintf(file, NOTE_PREFIX "%s ", kind);
	json_dumpf(object, file, JSON_ENSURE_ASCII);
	fputc('\n', file);
}

void trace_note_write_time(FILE *file, u64 time_ns)
{
	fprintf(file, NOTE_PREFIX "time %llu.%06llu\n", time_ns / NS_PER_S,
		time_ns % NS_PER_S / NS_PER_US);
}
