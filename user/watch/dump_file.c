// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/dump_file.h"

#include <errno.h>

#include "input/input.h"
#include "watch/watch.h"

static int finish(struct dump_stream *stream)
{
	int error = dump_stream_end(stream);

	if (!error && stream->unknown_series)
		log_note("%s: left out %zu series of metrics that this gpu-top does not know; a "
			 "newer one would keep them",
			 stream->name, stream->unknown_series);
	return error;
}

static int refuse_other_text(struct input *input)
{
	char first;
	ssize_t count = input_read(input, &first, 1);

	if (count <= 0)
		return count ? (int)count :
			       dump_stream_end(&(struct dump_stream){ input_name(input) });
	return log_error(-EINVAL,
			 "%s is not a gpu-top dump: it does not start as a dump's JSON; if it is a "
			 "trace, gpu-top hist --from TRACE -o DUMP.json makes a dump of it",
			 input_name(input));
}

int dump_file_next(struct dump_file *file, bool wait, struct snapshot *snapshot)
{
	size_t before = file->stream.dumps;

	file->stream.name = input_name(file->input);
	while (file->stream.dumps == before) {
		ssize_t count;

		if (file->at == file->length) {
			count = (wait ? input_read : input_read_now)(file->input, file->buffer,
								     sizeof(file->buffer));
			if (count <= 0)
				return count ? (int)count : finish(&file->stream);
			file->at = 0;
			file->length = (size_t)count;
		}
		count = dump_stream_push(&file->stream, file->buffer + file->at,
					 file->length - file->at, snapshot);
		if (count < 0)
			return (int)count;
		file->at += (size_t)count;
	}
	return 1;
}

void dump_file_close(struct dump_file *file)
{
	dump_stream_free(&file->stream);
	input_close(file->input);
	file->input = NULL;
}

/* A timeline of ours carries a dump, and any other such trace gives one. Takes over `input`. */
static int merge_perfetto(struct input *input, const char *path, struct snapshot *sum)
{
	struct snapshot total = { 0 };
	struct watch *watch = NULL;
	int outcome = watch_open_input(input, &(struct watch_options){ .from = path }, &watch);

	outcome = outcome ?: watch_run(watch, FOREVER_NS, -1);
	if (outcome == PROGRESS_ENDED) {
		watch_stop(watch);
		outcome = watch_total(watch, &total) ?: dump_merge(path, sum, &total);
	}
	snapshot_clear(&total);
	watch_close(watch);
	return outcome > 0 ? -EINTR : outcome;
}

int dump_file_merge(const char *path, struct snapshot *sum)
{
	struct dump_file file = { 0 };
	struct snapshot part = { 0 };
	int error = input_open(path, &file.input);

	if (error)
		return error;
	if (input_is_perfetto(file.input))
		return merge_perfetto(file.input, path, sum);
	if (!input_is_dump(file.input))
		error = refuse_other_text(file.input);
	while (!error && (error = dump_file_next(&file, true, &part)) > 0)
		error = dump_merge(file.stream.name, sum, &part);
	snapshot_clear(&part);
	dump_file_close(&file);
	return error;
}
