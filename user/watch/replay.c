// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "watch/replay.h"

#include <errno.h>
#include <stdlib.h>

#include "watch/dump_file.h"
#include "input/input.h"
#include "util/signals.h"

struct replay {
	struct watch watch;
	struct dump_file file;
	struct snapshot next; /* read, and not yet due */
	bool has_next, ended;
	u64 elapsed_ns;
	u64 last_duration_ns;
	struct snapshot interval; /* played, and not yet taken */
	struct snapshot taken;
	int (*visit)(void *context, const struct snapshot *part);
	void *visit_context;
};

static struct replay *replay_of(struct watch *watch)
{
	return (struct replay *)watch;
}

static int read_ahead(struct replay *replay)
{
	int result;

	if (replay->has_next || replay->ended)
		return 0;
	result = dump_file_next(&replay->file, false, &replay->next);
	replay->has_next = result > 0;
	replay->ended = !result;
	return result < 0 && result != -EAGAIN && result != -EINTR ? result : 0;
}

static int play_next(struct replay *replay)
{
	struct snapshot *part = &replay->next;
	int error = replay->visit ? replay->visit(replay->visit_context, part) : 0;

	replay->elapsed_ns += part->duration_ns;
	replay->last_duration_ns = part->duration_ns;
	replay->has_next = false;
	return error ?: dump_merge(replay->file.stream.name, &replay->interval, part);
}

/* A dump belongs to the interval that holds its middle, and every interval gets at least one. */
static bool has_reached(const struct replay *replay, u64 until_ns)
{
	u64 next_ns = replay->has_next ? replay->next.duration_ns : replay->last_duration_ns;

	if (until_ns == FOREVER_NS || (until_ns && !replay->interval.parts))
		return false;
	return replay->elapsed_ns >= until_ns || next_ns / 2 > until_ns - replay->elapsed_ns;
}

static int replay_run(struct watch *watch, u64 until_ns, int wake_fd)
{
	struct replay *replay = replay_of(watch);

	for (;;) {
		int error = read_ahead(replay);

		if (error)
			return error;
		if (replay->ended)
			return PROGRESS_ENDED;
		if (has_reached(replay, until_ns))
			return PROGRESS_REACHED;
		if (signals_stop_requested())
			return PROGRESS_WOKEN;
		if (replay->has_next)
			error = play_next(replay);
		else if (signals_wait(input_fd(replay->file.input), wake_fd, FOREVER_NS).woken)
			return PROGRESS_WOKEN;
		if (error)
			return error;
	}
}

static u64 replay_elapsed_ns(struct watch *watch)
{
	return replay_of(watch)->elapsed_ns;
}

static int add_copy(struct replay *replay, struct snapshot *sum, const struct snapshot *part)
{
	struct snapshot copy = { 0 };
	int error;

	if (!part->parts)
		return 0;
	error = snapshot_merge(&copy, part) ?: dump_merge(replay->file.stream.name, sum, &copy);
	snapshot_clear(&copy);
	return error;
}

static int replay_take(struct watch *watch, struct snapshot *interval)
{
	struct replay *replay = replay_of(watch);

	snapshot_move(interval, &replay->interval);
	snapshot_sort(interval);
	return add_copy(replay, &replay->taken, interval);
}

static int finish_total(struct snapshot *total)
{
	int error = snapshot_spread_names(total);

	snapshot_sort(total);
	return error;
}

static int replay_total(struct watch *watch, struct snapshot *total)
{
	struct replay *replay = replay_of(watch);
	int error;

	snapshot_clear(total);
	error = add_copy(replay, total, &replay->taken);
	error = error ?: add_copy(replay, total, &replay->interval);
	return error ?: finish_total(total);
}

static int replay_last_total(struct watch *watch, struct snapshot *total)
{
	struct replay *replay = replay_of(watch);

	if (replay->taken.parts)
		return replay_total(watch, total);
	snapshot_clear(total);
	return snapshot_absorb(total, &replay->interval) ?: finish_total(total);
}

static int replay_reset(struct watch *watch)
{
	struct replay *replay = replay_of(watch);

	snapshot_clear(&replay->interval);
	snapshot_clear(&replay->taken);
	if (replay->ended && replay->file.stream.dumps == 1)
		return log_error(
			-EINVAL,
			"%s is one dump, whose start cannot be cut off; record with -i, or "
			"with --delay",
			replay->file.stream.name);
	return 0;
}

static void replay_stop(struct watch *watch)
{
	replay_of(watch)->ended = true;
}

static void replay_close(struct watch *watch)
{
	struct replay *replay = replay_of(watch);

	snapshot_clear(&replay->next);
	snapshot_clear(&replay->interval);
	snapshot_clear(&replay->taken);
	dump_file_close(&replay->file);
	free(replay);
}

static const struct watch_ops replay_ops = {
	.run = replay_run,
	.elapsed_ns = replay_elapsed_ns,
	.take = replay_take,
	.total = replay_total,
	.reset = replay_reset,
	.stop = replay_stop,
	.close = replay_close,
	.last_total = replay_last_total,
};

void replay_visit_parts(struct watch *watch,
			int (*visit)(void *context, const struct snapshot *part), void *context)
{
	if (watch->ops != &replay_ops)
		return;
	replay_of(watch)->visit = visit;
	replay_of(watch)->visit_context = context;
}

int watch_open_dump(struct input *input, const struct watch_options *options, struct watch **watch)
{
	struct replay *replay = calloc(1, sizeof(*replay));
	int error;

	if (!replay) {
		input_close(input);
		return -ENOMEM;
	}
	replay->watch = (struct watch){ &replay_ops, .recorded = true };
	replay->file.input = input;
	/* A damaged file is refused here, before a view has taken the terminal or a port. */
	error = read_ahead(replay);
	if (error) {
		replay_close(&replay->watch);
		return error;
	}
	*watch = &replay->watch;
	return 0;
}
