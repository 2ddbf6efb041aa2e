// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top top: the live view on a terminal, and its table per interval anywhere else. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/command.h"
#include "commands/live.h"
#include "commands/session.h"
#include "snapshots/group.h"
#include "snapshots/hardware.h"
#include "util/output.h"
#include "util/text.h"
#include "views/top/batch.h"
#include "views/top/columns.h"
#include "views/top/terminal.h"

#define TEXT_WIDTH 200

struct top {
	struct watch_options watch;
	struct session_options session;
	const char *path;
	bool json;
	bool csv;
	struct view view;
	struct scene scene;
};

static const char *flag_sort(const char *text, void *target)
{
	static char expected[512];
	size_t used = 0, prefix = strlen(ENGINE_KEY_PREFIX);
	bool found = !strncmp(text, ENGINE_KEY_PREFIX, prefix) && text[prefix];

	for (const struct column *column = fixed_columns; *column->key; column++) {
		found |= !strcmp(text, column->key);
		used += snprintf(expected + used, sizeof(expected) - used, "%s, ", column->key);
	}
	snprintf(expected + used, sizeof(expected) - used, "or " ENGINE_KEY_PREFIX "NAME");
	text_copy(target, COLUMN_KEY_SIZE, text);
	return found ? NULL : expected;
}

static const char *flag_rows(const char *text, void *target)
{
	unsigned int key = 0;

	if (group_parse(text, &key) ||
	    (key != GROUP_PROCESS && key != GROUP_NAME && key != GROUP_CGROUP))
		return "process, name or cgroup";
	*(unsigned int *)target = key & ~GROUP_PROCESS;
	return NULL;
}

static int parse(const struct command *command, int argc, char **argv, struct top *top)
{
	struct view *view = &top->view;
	struct filter filter = { 0 };
	const struct flag flags[] = {
		{ 'i', "interval", "INTERVAL", "the time between updates (default: 1s)",
		  flag_duration, &top->session.interval_ns },
		{ 'n', "count", "COUNT", "stop after so many intervals", flag_count,
		  &top->session.count },
		FLAGS_FILTER(&filter),
		{ 0, "by", "process|name|cgroup", "what a row is (default: process)", flag_rows,
		  &top->scene.by },
		{ 0, "sort", "COLUMN", "busy, jobs, run-p99, wait-p99, name, engine:fragment, ...",
		  flag_sort, view->sort },
		{ 0, "reverse", NULL, "invert the order", flag_switch, &view->reverse },
		{ 0, "limit", "COUNT", "show only the first so many processes", flag_count,
		  &view->limit },
		{ 0, "json", NULL, "print one dump per interval, a line each", flag_switch,
		  &top->json },
		{ 0, "csv", NULL, "print one row per interval and process", flag_switch,
		  &top->csv },
		{ 'o', "output", "FILE", "write there, not to the screen", flag_text, &top->path },
		FLAGS_COUNTERS(&top->watch),
		FLAGS_FROM(&top->watch),
		FLAGS_FRAMES(&top->watch),
		FLAGS_KERNEL(&top->watch),
		{ 0 },
	};
	int result;

	top->session.interval_ns = NS_PER_S;
	result = flags_parse(command, flags, argc, argv, NULL);
	if (result)
		return result;
	if (top->json && top->csv)
		return log_error(-EINVAL, "choose one of --json and --csv");
	if (top->scene.by && filter.pid)
		return log_error(-EINVAL, "a group has no pid; leave out --pid or --by");
	top->watch.observer.with_cgroup = top->scene.by & GROUP_CGROUP;
	text_copy(view->pid, sizeof(view->pid), filter.pid ? filter.pid : "");
	text_copy(view->name, sizeof(view->name), filter.name ? filter.name : "");
	text_copy(view->gpu, sizeof(view->gpu), filter.gpu ? filter.gpu : "");
	view->interval_ns = top->session.interval_ns;
	view->keeps_counters = top->watch.observer.counters;
	top->scene.from = top->watch.from;
	return session_check(&top->session, &top->watch);
}

static int write_interval(struct top *top, struct watch *watch, struct output *output)
{
	struct scene *scene = &top->scene;
	int error = watch_take(watch, &scene->interval);

	error = error ? error : scene_group(scene, &scene->interval);
	error = error ? error : hardware_derive(&scene->interval);
	/* An input that ends with an interval leaves an empty one behind. */
	if (error || (!scene->interval.duration_ns && scene->inventory.intervals))
		return error;
	scene->inventory.intervals++;
	inventory_note(&scene->inventory, &scene->interval);
	if (top->json)
		error = batch_write_json(output->file, scene, &top->view);
	else if (top->csv)
		error = batch_write_csv(output->file, scene, &top->view);
	else
		error = batch_write_text(output->file, scene, &top->view, TEXT_WIDTH);
	return error ? error : output_flush(output);
}

static int run_batch(struct top *top, struct watch *watch)
{
	struct session session;
	struct output output;
	int more, error = output_open_stream(&output, top->path);

	if (error)
		return error;
	error = session_begin(&session, &top->session, watch);
	for (more = 1; !error && more;) {
		more = session_step(&session);
		error = more < 0 ? more : write_interval(top, watch, &output);
	}
	error = error ? error : output_finish(&output);
	output_abandon(&output);
	return error;
}

static void note_unmatched(const struct top *top)
{
	const struct inventory *inventory = &top->scene.inventory;
	const char *engine = top->view.sort + strlen(ENGINE_KEY_PREFIX);
	bool lacks_engine = !strncmp(top->view.sort, ENGINE_KEY_PREFIX, strlen(ENGINE_KEY_PREFIX));

	for (int i = 0; i < inventory->gpu_count; i++)
		lacks_engine &= inventory_engine(&inventory->gpus[i], engine) < 0;
	if (lacks_engine && inventory->gpus[0].engine_count)
		log_note("no engine is called '%s'; the first is %s", engine,
			 inventory->gpus[0].engines[0]);
	if (*top->view.gpu && inventory->gpu_count && !inventory_gpu(inventory, top->view.gpu))
		log_note("no GPU is called '%s'; the first is %s", top->view.gpu,
			 inventory->gpus[0].name);
}

/* Attaching can take seconds. The cursor stays before the note, so that any message replaces it. */
static int open_watch(struct top *top, bool is_live, struct watch **watch)
{
	static const char note[] = "gpu-top: attaching...";
	bool tells = is_live && !top->watch.from && isatty(STDERR_FILENO);
	int error;

	top->watch.may_poll = is_live;
	if (tells)
		fprintf(stderr, "%s\r", note);
	error = watch_open(&top->watch, watch);
	if (tells)
		fprintf(stderr, "%*s\r", (int)strlen(note), "");
	return error;
}

static int run_top(const struct command *command, int argc, char **argv)
{
	struct top *top = calloc(1, sizeof(*top));
	struct watch *watch = NULL;
	int error = top ? parse(command, argc, argv, top) : -ENOMEM;
	bool is_live = !error && !top->json && !top->csv && !top->path && terminal_is_usable();

	error = error ? error : open_watch(top, is_live, &watch);
	if (!error) {
		top->scene.recorded = watch->recorded && top->watch.from;
		if (!is_live)
			error = run_batch(top, watch);
		else
			error = live_run(watch, &top->scene, &top->view, top->session.count);
		note_unmatched(top);
		scene_free(&top->scene);
	}
	watch_close(watch);
	free(top);
	return command_status(error);
}

const struct command command_top = {
	.name = "top",
	.summary = "live view; plain text per interval when stdout is no terminal",
	.usage = "[FLAGS]",
	.examples = "  sudo gpu-top                              press ? for the keys\n"
		    "  sudo gpu-top -n 3 --sort wait-p99 | cat   three intervals as text\n"
		    "  sudo gpu-top --csv --limit 5 -o gpu.csv   log the five busiest processes\n"
		    "  gpu-top --from trace.txt -i 200ms         replay a trace at its own pace\n",
	.run = run_top,
};
