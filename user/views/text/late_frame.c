// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Puts a late frame's record into words. The record may come from a damaged dump. */
#include <stdarg.h>
#include <string.h>

#include "util/text.h"
#include "util/units.h"
#include "views/text/frames.h"

struct line {
	char text[1024];
	size_t used;
};

static void PRINTF_LIKE(2) say(struct line *line, const char *format, ...)
{
	size_t room = sizeof(line->text) - line->used;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(line->text + line->used, room, format, arguments);
	va_end(arguments);
	if (length > 0)
		line->used += (size_t)length < room ? (size_t)length : room - 1;
}

static void say_cause(struct line *line, const struct late_frame *frame)
{
	const struct late_word *cause = late_word_find("cause", frame->cause);
	const struct late_word *reason = late_word_find("reason", frame->reason);
	const struct late_word *state = late_word_find("state", frame->reason);
	const char *client = frame->client.comm;

	say(line, "%s", frame->estimate ? "probably " : "");
	if (*client && !strcmp(frame->cause, "app"))
		say(line, "%s presented late", client);
	else
		say(line, "%s", cause ? cause->phrase : "cause unknown");
	if (*client && !strcmp(frame->reason, "own-work"))
		say(line, ", held by %s's own work", client);
	else if (reason)
		say(line, ", held by %s", *frame->blocker ? frame->blocker : reason->phrase);
	else if (state)
		say(line, ", %s", state->phrase);
	if (frame->held_ns)
		say(line, " %s %s", reason || state ? "for" : "by",
		    units_time(frame->held_ns).text);
	if (state && *frame->blocker)
		say(line, " behind %s", frame->blocker);
}

static void say_pause(struct line *line, const struct late_frame *frame)
{
	const struct late_word *state = late_word_find("state", frame->state);

	say(line, "paused for %s", units_time(frame->interval_ns).text);
	if (state)
		say(line, ", mostly %s", state->phrase);
	if (*frame->blocker ||
	    (strcmp(frame->cause, "cpu") != 0 && strcmp(frame->cause, "unknown") != 0)) {
		say(line, ": ");
		say_cause(line, frame);
	}
}

static double percent_of(struct optional ppb)
{
	return 100 * ((double)ppb.value / WHOLE_PPB);
}

char *late_frame_describe(char *out, size_t size, const struct late_frame *frame)
{
	struct line line = { 0 };

	if (frame->kind != LATE_FLIP)
		say(&line, "%s%s ", *frame->process.comm ? "" : "pid ",
		    *frame->process.comm ? frame->process.comm : frame->process.pid);
	if (frame->kind == LATE_PAUSE) {
		say_pause(&line, frame);
	} else {
		say(&line, "%s late: ", units_time(frame->late_ns).text);
		say_cause(&line, frame);
	}
	if (frame->gpu.busy_ppb.known)
		say(&line, "; GPU %.0f%% busy", percent_of(frame->gpu.busy_ppb));
	if (frame->gpu.busy_over_ns)
		say(&line, " over %s", units_time(frame->gpu.busy_over_ns).text);
	if (frame->hertz)
		say(&line, "; clock %s", units_hertz(frame->hertz).text);
	return text_printable(out, size, line.text, !text_locale_is_utf8());
}

static void say_process(struct line *line, const struct late_process *process)
{
	if (*process->comm && *process->pid)
		say(line, "%s (%s)", process->comm, process->pid);
	else
		say(line, "pid %s", *process->pid ? process->pid : "unknown");
}

static void say_part(struct line *line, unsigned int *said, const char *name, u64 ns)
{
	say(line, "%s%s %s", (*said)++ ? ", " : line->used ? ": " : "", name, units_time(ns).text);
}

char *late_frame_describe_stages(char *out, size_t size, const struct late_frame *frame)
{
	struct line line = { 0 };
	unsigned int said = 0;

	if (*frame->process.pid)
		say_process(&line, &frame->process);
	for (unsigned int i = 0; i < LATE_STAGES; i++)
		if (frame->stage_ns[i].known)
			say_part(&line, &said, late_stage_name(i), frame->stage_ns[i].value);
	for (enum cpu_state state = CPU_RUNNING; state < CPU_STATES; state++)
		if (frame->cpu_ns[state].value)
			say_part(&line, &said, late_state_name(state), frame->cpu_ns[state].value);
	if (frame->kind == LATE_APP_FRAME && (frame->target_ns || frame->cadence_ns))
		say(&line, "; %s %s", frame->target_ns ? "target" : "cadence",
		    units_time(frame->target_ns ?: frame->cadence_ns).text);
	return text_printable(out, size, line.text, !text_locale_is_utf8());
}

static void say_events(struct line *line, const char *noun, u64 count, u64 ns)
{
	if (count)
		say(line, "%s%llu %s%s", line->used ? "; " : "", count, noun,
		    count == 1 ? "" : "s");
	if (count && ns)
		say(line, " in %s", units_time(ns).text);
}

char *late_frame_describe_gpu(char *out, size_t size, const struct late_frame *frame)
{
	const struct late_gpu *gpu = &frame->gpu;
	struct line line = { 0 };

	for (int i = 0; i < LATE_LISTED && gpu->processes[i].ns; i++) {
		say(&line, "%s%s", i ? "" : *gpu->basis ? gpu->basis : "running", i ? ", " : ": ");
		say_process(&line, &gpu->processes[i]);
		say(&line, " %s", units_time(gpu->processes[i].ns).text);
	}
	for (int i = 0; i < LATE_LISTED && gpu->uids[i].busy_ppb.known; i++)
		say(&line, "%suid %s %.0f%% busy",
		    i	      ? ", " :
		    line.used ? "; " :
				"",
		    *gpu->uids[i].uid ? gpu->uids[i].uid : "unknown",
		    percent_of(gpu->uids[i].busy_ppb));
	say_events(&line, "power-up", gpu->power_ups, gpu->power_up_ns);
	say_events(&line, "page fault", gpu->page_faults, gpu->page_fault_ns);
	if (gpu->incomplete)
		say(&line, "%ssome of the GPU's history was overwritten", line.used ? "; " : "");
	return text_printable(out, size, line.text, !text_locale_is_utf8());
}
