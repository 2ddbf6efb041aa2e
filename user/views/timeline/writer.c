// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/timeline/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern const struct timeline_format chrome_format;

static const struct timeline_format *const formats[] = { &chrome_format };

int timeline_writer_open(struct timeline_writer *writer, FILE *file, const char *path)
{
	const char *ending = path ? strrchr(path, '.') : NULL;

	*writer = (struct timeline_writer){ formats[0], file };
	for (size_t i = 0; ending && i < ARRAY_SIZE(formats); i++)
		if (!strcmp(ending, formats[i]->ending))
			writer->format = formats[i];
	writer->state = calloc(1, writer->format->state_size);
	return writer->state ? 0 : log_error(-ENOMEM, "out of memory");
}

void timeline_writer_close(struct timeline_writer *writer)
{
	if (writer->state)
		writer->format->close(writer);
	free(writer->state);
}
