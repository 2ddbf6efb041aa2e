// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "observer/formats.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

#define MAX_FORMAT_SIZE 16384

static struct tep_format_field *find_field(struct tep_event *event, const char *names)
{
	struct tep_format_field *field = NULL;
	char copy[96], *rest = copy;

	text_copy(copy, sizeof(copy), names);
	while (rest && !field)
		field = tep_find_field(event, strsep(&rest, "|"));
	return field;
}

static enum field_storage storage_of(const struct tep_format_field *field, enum field_type type)
{
	if (type == FIELD_MESSAGE)
		return field->flags & TEP_FIELD_IS_DYNAMIC ? STORED_MESSAGE : STORED_NOWHERE;
	if (type != FIELD_STRING) {
		if (field->size < 1 || field->size > 8)
			return STORED_NOWHERE;
		return field->flags & TEP_FIELD_IS_SIGNED ? STORED_SIGNED : STORED_UNSIGNED;
	}
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		return STORED_DATA_LOC;
	if (field->flags & TEP_FIELD_IS_ARRAY)
		return STORED_ARRAY;
	return field->flags & TEP_FIELD_IS_POINTER ? STORED_POINTER : STORED_NOWHERE;
}

static void resolve(struct tep_event *event, const struct event_def *def,
		    struct event_layout *layout)
{
	*layout = (struct event_layout){ .tag = def->tag, .id = (u32)event->id };
	for (size_t i = 0; i < EVENT_FIELDS; i++) {
		const struct event_field *wanted = &def->fields[i];
		const struct tep_format_field *field =
			wanted->name ? find_field(event, wanted->name) : NULL;

		if (field)
			layout->fields[i] =
				(struct field_layout){ (u16)field->offset,
						       field->size > 255 ? 255 : (u8)field->size,
						       storage_of(field, wanted->type) };
	}
}

static ssize_t read_format(const char *path, char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t length = 0;
	ssize_t got;
	char *print;

	if (fd < 0)
		return -errno;
	while ((got = read(fd, text + length, MAX_FORMAT_SIZE - 32 - length)) > 0)
		length += (size_t)got;
	close(fd);
	text[length] = '\0';
	/* Only the fields matter, and vendors' print formats call functions that no parser knows. */
	print = strstr(text, "print fmt:");
	return print ? stpcpy(print, "print fmt: \"\"\n") - text : (ssize_t)length;
}

int formats_read_layout(const char *events_folder, const struct event_def *def, const char *name,
			struct event_layout *layout)
{
	char path[PATH_MAX], text[MAX_FORMAT_SIZE];
	struct tep_event *event = NULL;
	struct tep_handle *tep;
	ssize_t length;

	snprintf(path, sizeof(path), "%s/%s/%s/format", events_folder, def->system, name);
	length = read_format(path, text);
	if (length < 0)
		return (int)length;
	tep = tep_alloc();
	if (!tep)
		return -ENOMEM;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_parse_format(tep, &event, text, (unsigned long)length, def->system);
	if (event)
		resolve(event, def, layout);
	tep_free(tep);
	return event ? 0 : -EINVAL;
}
