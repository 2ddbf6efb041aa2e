// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top merge: one dump from many runs, intervals or devices. */
#include <errno.h>

#include "commands/result.h"
#include "watch/dump_file.h"
#include "snapshots/dump.h"
#include "snapshots/group.h"
#include "util/output.h"

/* Each file is grouped by itself, so that the sum never holds more than the result does. */
static int merge_grouped(const char *path, unsigned int keys, struct snapshot *sum)
{
	struct snapshot part = { 0 };
	int error = dump_file_merge(path, &part);

	error = error ?: snapshot_spread_names(&part);
	error = error ?: group_by(&part, keys);
	error = error ?: dump_merge(path, sum, &part);
	snapshot_clear(&part);
	return error;
}

static int merge_files(char **paths, unsigned int keys, const char *output_path)
{
	struct snapshot sum = { 0 };
	struct output output = { 0 };
	int error = 0;

	for (; *paths && !error; paths++)
		error = keys ? merge_grouped(*paths, keys, &sum) : dump_file_merge(*paths, &sum);
	error = error ? error : snapshot_spread_names(&sum);
	snapshot_sort(&sum);
	error = error ? error : output_open(&output, output_path);
	error = error ? error : dump_write(output.file, &sum);
	error = error ? error : output_finish(&output);
	output_abandon(&output);
	snapshot_clear(&sum);
	return error;
}

static int run_merge(const struct command *command, int argc, char **argv)
{
	const char *path = NULL;
	unsigned int keys = 0;
	const struct flag flags[] = {
		FLAGS_BY(&keys),
		{ 'o', "output", "FILE", "write to this file, which may be one of the dumps",
		  flag_text, &path },
		{ 0 },
	};
	struct operands operands = { 0 };
	int error = flags_parse(command, flags, argc, argv, &operands);

	if (!error && !operands.count)
		error = log_error(-EINVAL, "merge needs dumps to add up; see gpu-top merge --help");
	return command_status(error ? error : merge_files(operands.items, keys, path));
}

const struct command command_merge = {
	.name = "merge",
	.summary = "One dump from many runs, intervals or devices.",
	.usage = "[--by KEYS] [-o FILE] DUMP...",
	.examples = "  gpu-top merge -o before.json run1.json run2.json run3.json\n"
		    "  gpu-top merge --by name,engine boards/*.json | gpu-top hist --from -\n",
	.run = run_merge,
};
