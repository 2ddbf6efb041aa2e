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

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static bool text_is(const json_t *object, const char *key, const char *wanted)
{
	const char *text = text_of(object, key);

	return text && !strcmp(text, wanted);
}

/* 0 when it is absent or absurd. */
static double number_of(const json_t *object, const char *key)
{
	double number = json_number_value(json_object_get(object, key));

	return number > 0 && number < 1e10 ? number : 0;
}

static struct quantity time_of(const json_t *object, const char *key)
{
	return units_time((u64)(number_of(object, key) * NS_PER_S));
}

static void say_gpu_reason(struct line *line, const json_t *frame)
{
	const char *blocker = text_of(frame, "blocker");

	say(line, "the GPU finished late");
	if (text_is(frame, "reason", "own-work"))
		say(line, ", held by the frame's own work");
	else if (text_is(frame, "reason", "other-process"))
		say(line, ", held by %s", blocker ? blocker : "another process");
	else if (text_is(frame, "reason", "power-up"))
		say(line, ", held by a power-up");
	else if (text_is(frame, "reason", "page-fault"))
		say(line, ", held by a page fault");
	if (number_of(frame, "held_seconds"))
		say(line, " for %s", time_of(frame, "held_seconds").text);
}

static void say_cause(struct line *line, const json_t *frame)
{
	if (json_is_true(json_object_get(frame, "estimate")))
		say(line, "probably ");
	if (text_is(frame, "cause", "gpu"))
		say_gpu_reason(line, frame);
	else if (text_is(frame, "cause", "app"))
		say(line, "the app committed late");
	else if (text_is(frame, "cause", "display"))
		say(line, "the display path was late");
	else
		say(line, "cause unknown");
}

static void say_busy(struct line *line, const json_t *frame)
{
	const json_t *gpu = json_object_get(frame, "gpu");

	if (json_is_number(json_object_get(gpu, "busy_share")))
		say(line, "; GPU %.0f%% busy", 100 * number_of(gpu, "busy_share"));
	if (number_of(gpu, "busy_over_seconds"))
		say(line, " over %s", time_of(gpu, "busy_over_seconds").text);
	if (number_of(frame, "frequency_hertz"))
		say(line, "; clock %s", units_hertz((u64)number_of(frame, "frequency_hertz")).text);
}

char *late_frame_describe(char *out, size_t size, const json_t *frame)
{
	struct line line = { 0 };

	say(&line, "%s late: ", time_of(frame, "late_seconds").text);
	say_cause(&line, frame);
	say_busy(&line, frame);
	return text_printable(out, size, line.text, !text_locale_is_utf8());
}

static void say_process(struct line *line, const json_t *process)
{
	const char *comm = text_of(process, "comm"), *pid = text_of(process, "pid");

	if (comm && pid)
		say(line, "%s (%s)", comm, pid);
	else
		say(line, "pid %s", pid ? pid : "unknown");
}

char *late_frame_describe_stages(char *out, size_t size, const json_t *frame)
{
	static const char *const names[] = { "before-commit", "wait-fence", "wait-apply",
					     "wait-flip" };
	const json_t *stages = json_object_get(frame, "stages");
	struct line line = { 0 };

	if (text_of(frame, "pid"))
		say_process(&line, frame);
	for (size_t i = 0, said = 0; i < ARRAY_SIZE(names); i++)
		if (json_object_get(stages, names[i]))
			say(&line, "%s%s %s",
			    said++    ? ", " :
			    line.used ? ": " :
					"",
			    names[i], time_of(stages, names[i]).text);
	return text_printable(out, size, line.text, !text_locale_is_utf8());
}

static void say_events(struct line *line, const json_t *gpu, const char *noun,
		       const char *count_key, const char *time_key)
{
	double count = number_of(gpu, count_key);

	if (!count)
		return;
	say(line, "%s%.0f %s%s", line->used ? "; " : "", count, noun, count == 1 ? "" : "s");
	if (number_of(gpu, time_key))
		say(line, " in %s", time_of(gpu, time_key).text);
}

char *late_frame_describe_gpu(char *out, size_t size, const json_t *frame)
{
	const json_t *gpu = json_object_get(frame, "gpu");
	const char *basis = text_of(gpu, "basis");
	struct line line = { 0 };
	const json_t *item;
	size_t index;

	json_array_foreach(json_object_get(gpu, "processes"), index, item) {
		say(&line, "%s%s", index ? "" : basis ? basis : "running", index ? ", " : ": ");
		say_process(&line, item);
		say(&line, " %s", time_of(item, "seconds").text);
	}
	json_array_foreach(json_object_get(gpu, "uids"), index, item)
		say(&line, "%suid %s %.0f%% busy",
		    index     ? ", " :
		    line.used ? "; " :
				"",
		    text_of(item, "uid") ? text_of(item, "uid") : "unknown",
		    100 * number_of(item, "busy_share"));
	say_events(&line, gpu, "power-up", "power_ups", "power_up_seconds");
	say_events(&line, gpu, "page fault", "page_faults", "page_fault_seconds");
	if (json_is_true(json_object_get(gpu, "incomplete")))
		say(&line, "%ssome of the GPU's history was overwritten", line.used ? "; " : "");
	return text_printable(out, size, line.text, !text_locale_is_utf8());
}
