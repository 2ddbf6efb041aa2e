// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Any bytes as a Perfetto trace, through every driver to a dump and to a timeline in that format. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/input.h"
#include "views/timeline/follower.h"
#include "watch/watch.h"

/* An empty packet with a sequence, so that whatever follows is taken for a trace. */
#define OPENING "\n\2\x50\2"

static void observe(struct watch *watch, struct timeline_writer *writer)
{
	struct snapshot snapshot = { 0 };
	u64 elapsed_ns;

	if (watch_run(watch, 5 * NS_PER_MS, -1) == PROGRESS_REACHED)
		watch_take(watch, &snapshot);
	elapsed_ns = watch_elapsed_ns(watch);
	watch_run(watch, FOREVER_NS, -1);
	if (watch_elapsed_ns(watch) < elapsed_ns)
		abort();
	watch_stop(watch);
	if (!watch_total(watch, &snapshot))
		timeline_finish(writer, NULL, &snapshot);
	snapshot_clear(&snapshot);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct timeline_writer writer;
	struct span_follower follower = { &writer };
	struct watch_options options = { .from = "input",
					 .observer.on_span = size % 2 ? span_follower_take : NULL,
					 .observer.span_context = &follower };
	int fd = memfd_create("trace", MFD_CLOEXEC);
	struct input *input;
	struct watch *watch;

	if (fd < 0 || pwrite(fd, OPENING, sizeof(OPENING) - 1, 0) < 0 ||
	    pwrite(fd, data, size, sizeof(OPENING) - 1) != (ssize_t)size)
		abort();
	timeline_writer_open(&writer, stdout, "out.pftrace");
	if (!input_open_fd(fd, options.from, &input) &&
	    !watch_open_observer(input, &options, &watch)) {
		observe(watch, &writer);
		watch_close(watch);
	}
	timeline_writer_close(&writer);
	return 0;
}
