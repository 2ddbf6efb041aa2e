// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Gives a finding its words and figures, and fills the table's sentences with them. */
#include <stdio.h>
#include <string.h>

#include "findings/inquiry.h"
#include "util/text.h"
#include "util/units.h"

/* Of a label in a sentence, so that a long name leaves room for what is said of it. */
#define NAME_BYTES 48

/* Cuts between two characters. */
static void copy_whole(char *out, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	while (length && (text[length] & 0xc0) == 0x80)
		length--;
	text_to_utf8(out, size, text, length);
}

static void add_word(struct finding *finding, const char *key, const char *text, bool is_label)
{
	for (size_t i = 0; text && *text && i < FINDING_WORDS; i++) {
		struct finding_word *word = &finding->words[i];

		if (word->key && strcmp(word->key, key) != 0)
			continue;
		word->key = key;
		word->is_label = is_label;
		copy_whole(word->text, sizeof(word->text), text);
		return;
	}
}

void finding_label(struct finding *finding, const char *key, const char *text)
{
	add_word(finding, key, text, true);
}

void finding_say(struct finding *finding, const char *key, const char *text)
{
	add_word(finding, key, text, false);
}

void finding_figure(struct finding *finding, const char *name, double value)
{
	for (size_t i = 0; isfinite(value) && i < FINDING_FIGURES; i++) {
		if (!finding->evidence[i].name || !strcmp(finding->evidence[i].name, name)) {
			finding->evidence[i] = (struct evidence){ name, value };
			return;
		}
	}
}

double finding_value(const struct finding *finding, const char *name)
{
	for (size_t i = 0; i < FINDING_FIGURES && finding->evidence[i].name; i++)
		if (!strcmp(finding->evidence[i].name, name))
			return finding->evidence[i].value;
	return NAN;
}

void finding_time(struct finding *finding, const char *name, double ns)
{
	finding_figure(finding, name, ns > 0 ? ns / NS_PER_S : NAN);
}

void finding_weigh(struct finding *finding, enum severity severity, double stake_ns)
{
	if (severity < finding->severity)
		finding->severity = severity;
	if (isfinite(stake_ns) && stake_ns > finding->stake_ns)
		finding->stake_ns = stake_ns;
}

static void name_subject(struct finding *finding, const char *name)
{
	char who[NAME_BYTES + 1], whose[NAME_BYTES + 3];

	copy_whole(who, sizeof(who), name);
	snprintf(whose, sizeof(whose), "%s's", who);
	finding_say(finding, "who", who);
	finding_say(finding, "whose", whose);
}

bool finding_about_actor(struct finding *finding, enum finding_code code, const struct actor *actor)
{
	const char *comm = actor_label(actor, "comm"), *app = actor_label(actor, "app");
	const char *pid = actor_label(actor, "pid");
	char nameless[NAME_BYTES] = "an unnamed process";

	*finding = (struct finding){ code, SEVERITY_INFO };
	finding_label(finding, "comm", comm);
	finding_label(finding, "app", app);
	finding_label(finding, "pid", actor && !actor->several ? pid : NULL);
	if (pid && *pid && *pid <= '9')
		snprintf(nameless, sizeof(nameless), "pid %.20s", pid);
	/* The kernel cuts a long name, and Android cuts it at its start. */
	if (comm && app && strstr(app, comm))
		comm = app;
	if (actor)
		name_subject(finding, comm && *comm ? comm : app && *app ? app : nameless);
	return !actor || actor->wanted;
}

bool finding_about_stream(struct finding *finding, enum finding_code code,
			  const struct stream *stream)
{
	bool wanted = finding_about_actor(finding, code, stream->actor);

	if (!stream->actor) {
		name_subject(finding, "the screen");
		finding_label(finding, "card", series_label(stream->display, "card"));
		finding_label(finding, "crtc", series_label(stream->display, "crtc"));
	}
	return wanted;
}

const char *finding_word(const struct finding *finding, const char *key)
{
	for (size_t i = 0; i < FINDING_WORDS && finding->words[i].key; i++)
		if (!strcmp(finding->words[i].key, key))
			return finding->words[i].text;
	return NULL;
}

static void put_figure(char *out, size_t size, const struct evidence *figure, const char *noun)
{
	const char *name = figure->name;
	double value = fmin(fmax(figure->value, 0), 1e18);

	if (noun)
		snprintf(out, size, "%.0f %s%s", value, noun, value == 1 ? "" : "s");
	else if (strstr(name, "_seconds"))
		text_copy(out, size, units_time((u64)fmin(value * NS_PER_S + 0.5, 1e19)).text);
	else if (strstr(name, "bytes"))
		snprintf(out, size, "%s%s", units_bytes((u64)value).text,
			 strstr(name, "_per_second") ? "/s" : "");
	else if (strstr(name, "_hertz"))
		text_copy(out, size, units_hertz((u64)value).text);
	else if (strstr(name, "_share"))
		snprintf(out, size, "%.*f%%", value < 0.001 ? 2 : value < 0.1, 100 * value);
	else if (strstr(name, "_celsius"))
		snprintf(out, size, "%.0f C", value);
	else
		snprintf(out, size, "%.*f", !strstr(name, "_total"), value);
}

/* `field` is "name" or "name:noun". */
static bool put_field(char *out, size_t size, const struct finding *finding, char *field)
{
	const char *name = strsep(&field, ":");

	for (size_t i = 0; i < FINDING_WORDS && finding->words[i].key; i++) {
		const struct finding_word *word = &finding->words[i];

		if (!strcmp(word->key, name)) {
			copy_whole(out, word->is_label ? NAME_BYTES + 1 : size, word->text);
			return true;
		}
	}
	for (size_t i = 0; i < FINDING_FIGURES && finding->evidence[i].name; i++) {
		if (!strcmp(finding->evidence[i].name, name)) {
			put_figure(out, size, &finding->evidence[i], field);
			return true;
		}
	}
	return false;
}

static bool fill(char *out, const char *sentence, const struct finding *finding)
{
	char text[4 * FINDING_TEXT_SIZE], field[64];
	char *end = text, *part = NULL; /* where the part in brackets began */

	for (const char *at = sentence; *at; at++) {
		size_t length = strcspn(at, "}");

		if (*at == '[' || *at == ']') {
			part = *at == '[' ? end : NULL;
		} else if (*at != '{') {
			*end++ = *at;
		} else {
			snprintf(field, sizeof(field), "%.*s", (int)length - 1, at + 1);
			at += length;
			if (put_field(end, SOURCE_TEXT_SIZE, finding, field)) {
				end += strlen(end);
			} else if (part) {
				end = part;
				at += strcspn(at, "]") - 1;
			} else {
				return false;
			}
		}
	}
	*end = '\0';
	copy_whole(out, FINDING_TEXT_SIZE, text);
	return true;
}

bool finding_phrase(struct finding *finding)
{
	const struct finding_kind *kind = &finding_kinds[finding->code];

	return fill(finding->summary, kind->summary, finding) &&
	       fill(finding->advice, kind->advice, finding);
}
