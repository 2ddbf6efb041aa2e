// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/writer.h"

#include <string.h>

extern const struct timeline_format chrome_format, perfetto_format;

static const struct {
	const char *ending;
	const struct timeline_format *format;
} formats[] = {
	{ ".json", &chrome_format },
	{ ".pftrace", &perfetto_format },
	{ ".perfetto-trace", &perfetto_format },
};

void timeline_writer_open(struct timeline_writer *writer, FILE *file, const char *path)
{
	const char *ending = path ? strrchr(path, '.') : NULL;

	*writer = (struct timeline_writer){ formats[0].format, file };
	for (size_t i = 0; ending && i < ARRAY_SIZE(formats); i++)
		if (!strcmp(ending, formats[i].ending))
			writer->format = formats[i].format;
}

static void write_preemption(struct timeline_writer *writer, const struct mark *run)
{
	struct mark mark = *run;
	size_t length = strnlen(run->track, sizeof(mark.track) - sizeof(" preemptions"));

	memcpy(mark.track + length, " preemptions", sizeof(" preemptions"));
	mark.shape = MARK_INSTANT;
	mark.category = "preemption";
	mark.start_ns = run->end_ns;
	mark.flow_count = 0;
	writer->format->write(writer, &mark);
}

void timeline_write(struct timeline_writer *writer, struct mark *mark)
{
	flows_link(&writer->flows, mark);
	writer->format->write(writer, mark);
	if (mark->preempted)
		write_preemption(writer, mark);
}

void timeline_writer_close(struct timeline_writer *writer)
{
	rows_free(&writer->rows);
}
