// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * trace_pipe merges the CPUs as it is read, so an event can slip in behind a later one from another
 * CPU. Holding the newest lines back for one round lets such a line find its place.
 */
#include "watch/recording_text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "feeds/text/notes.h"

#define WINDOW_LINES 4096
#define SLACK_NS NS_PER_US /* the kernel rounds its times to this */

void recording_text_init(struct recording_text *text, bool use_proc)
{
	task_names_init(&text->names, use_proc, false);
}

void recording_text_free(struct recording_text *text)
{
	while (text->held)
		free(text->lines[--text->held].text);
	free(text->lines);
	task_names_free(&text->names);
}

static void note_process(struct recording_text *text, u32 pid, u32 comm_hash)
{
	struct noted_task *noted = &text->noted[pid % RECORDER_TASK_SLOTS];
	struct identity identity = { .uid = UID_NONE };
	json_t *note;

	/* An exec changes the name in the task column, and the rest with it. */
	if (!pid || (noted->tid == pid && (!comm_hash || comm_hash == noted->comm_hash)))
		return;
	*noted = (struct noted_task){ pid, comm_hash };
	if (task_names_tgid(&text->names, pid) != pid)
		return;
	task_names_identify(&text->names, pid, &identity);
	if (!identity.comm[0])
		return;
	note = json_pack("{sIss}", "pid", (json_int_t)pid, "comm", identity.comm);
	if (identity.app[0])
		json_object_set_new(note, "app", json_string(identity.app));
	if (identity.uid != UID_NONE)
		json_object_set_new(note, "uid", json_integer(identity.uid));
	trace_note_write(text->file, "process", note);
	json_decref(note);
}

static void note_task(struct recording_text *text, const struct trace_line *line)
{
	bool is_new = text->noted[line->tid % RECORDER_TASK_SLOTS].tid != line->tid;
	u32 tgid = line->tgid, hash = 0;

	for (size_t i = 0; i < line->comm.length; i++)
		hash = hash * 31 + (u8)line->comm.text[i];
	/* Before Linux 4.13 there is no TGID column. */
	if (!tgid && is_new && line->tid) {
		tgid = task_names_tgid(&text->names, line->tid);
		if (tgid && tgid != line->tid)
			fprintf(text->file, NOTE_PREFIX "task %u %u\n", line->tid, tgid);
	}
	note_process(text, line->tid, hash | 1);
	note_process(text, tgid, 0);
}

/* The number behind `key` in an event's text, or 0. */
static u32 find_id(struct slice body, const char *key)
{
	const char *at = memmem(body.text, body.length, key, strlen(key));

	return at ? strtoul(at + strlen(key), NULL, 10) : 0;
}

static bool is_named(const struct trace_line *line, const char *name)
{
	return line->name.length == strlen(name) && !memcmp(line->name.text, name, strlen(name));
}

/* Only the processes that GPU events mention are looked up: a recording goes to strangers. */
static void note_processes(struct recording_text *text, const struct trace_line *line)
{
	static const char *const keys[] = { "tgid=", "pid=", "kctx=" };

	if (is_named(line, "task_newtask")) {
		u32 pid = find_id(line->body, "pid=");

		text->noted[pid % RECORDER_TASK_SLOTS].tid = 0;
		task_names_forget(&text->names, pid);
	} else if (!is_named(line, "sched_process_exit")) {
		text->event_count++;
		note_task(text, line);
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			note_process(text, find_id(line->body, keys[i]), 0);
	}
}

static void write_line(struct recording_text *text, const struct held_line *held)
{
	struct trace_line line;

	if (trace_line_parse(held->text, strchr(held->text, '\n'), &line) == LINE_EVENT)
		note_processes(text, &line);
	fputs(held->text, text->file);
	text->written_ns = held->time_ns;
}

/* Lets go of at most `count` lines. */
static void release(struct recording_text *text, u64 horizon_ns, size_t count)
{
	size_t done = 0;

	for (; done < count && text->lines[done].time_ns <= horizon_ns; done++) {
		if (text->file)
			write_line(text, &text->lines[done]);
		free(text->lines[done].text);
	}
	text->held -= done;
	if (done)
		memmove(text->lines, text->lines + done, text->held * sizeof(*text->lines));
}

static int hold(struct recording_text *text, const char *start, const char *end)
{
	char *copy = strndup(start, end + 1 - start);
	struct trace_line line;
	size_t at;

	if (copy && text->held == text->capacity) {
		void *more = realloc(text->lines,
				     (text->capacity + WINDOW_LINES) * sizeof(*text->lines));

		text->lines = more ?: text->lines;
		text->capacity += more ? WINDOW_LINES : 0;
	}
	if (!copy || text->held == text->capacity) {
		free(copy);
		return -ENOMEM;
	}
	if (trace_line_parse(start, end, &line) == LINE_EVENT)
		text->read_ns = line.time_ns;
	else if (strstr(copy, "[LOST "))
		text->saw_loss = true;
	for (at = text->held++; at && text->lines[at - 1].time_ns > text->read_ns; at--)
		text->lines[at] = text->lines[at - 1];
	text->lines[at] = (struct held_line){ copy, text->read_ns };
	text->line_count++;
	return 0;
}

/* A name may hold newlines, and must not start lines of its own. Returns the line's real end. */
static char *mend_line(char *start, const char *limit)
{
	char *end = memchr(start, '\n', limit - start);
	const char *name;

	while (end && end - start < COMM_SIZE && limit - start > COMM_SIZE &&
	       start[COMM_SIZE] == '-') {
		*end = '?';
		end = memchr(end, '\n', limit - end);
	}
	/* The events about tasks print a name too, and always more behind it. */
	while (end && (name = memmem(start, end - start, " comm=", 6)) &&
	       end < name + 6 + COMM_SIZE && !memmem(name, end - name, " prio=", 6)) {
		*end = '?';
		end = memchr(end, '\n', limit - end);
	}
	return end;
}

static int hold_whole_lines(struct recording_text *text)
{
	char *start = text->raw, *limit = start + text->raw_length, *end;
	int error = 0;

	for (char *zero = start; (zero = memchr(zero, '\0', limit - zero));)
		*zero = '?';
	for (; !error && (end = mend_line(start, limit)); start = end + 1)
		error = hold(text, start, end);
	text->raw_length = (limit - start) % sizeof(text->raw);
	memmove(text->raw, start, text->raw_length);
	return error;
}

int recording_text_copy(struct recording_text *text, int pipe_fd, u64 horizon_ns)
{
	int error = 0;

	while (!error && text->read_ns <= horizon_ns + SLACK_NS) {
		ssize_t got = read(pipe_fd, text->raw + text->raw_length,
				   sizeof(text->raw) - text->raw_length);

		if (got <= 0) {
			error = !got || errno == EAGAIN || errno == EINTR ? 0 : -errno;
			break;
		}
		text->raw_length += got;
		error = hold_whole_lines(text);
		if (text->held > WINDOW_LINES / 2)
			release(text, horizon_ns, text->held / 2);
	}
	release(text, horizon_ns, text->held);
	return error;
}
