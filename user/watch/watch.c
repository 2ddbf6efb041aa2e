// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Chooses the kind of watch for what the command line names. */
#include "watch/watch.h"

#include <errno.h>
#include <string.h>

#include "input/input.h"
#include "watch/phone.h"

static int refuse_target(void)
{
	return log_error(-EINVAL, "--target-fps judges single frames, and these have been judged "
				  "already; give it to the gpu-top that watches them");
}

int watch_open_input(struct input *input, const struct watch_options *options, struct watch **watch)
{
	if (input_is_dump(input) && options->observer.target_ns) {
		input_close(input);
		return refuse_target();
	}
	if (input_is_dump(input))
		return watch_open_dump(input, options, watch);
	return watch_open_observer(input, options, watch);
}

bool watch_is_remote(const struct watch_options *options)
{
	return options->from &&
	       (!strncmp(options->from, "http://", 7) || !strncmp(options->from, "https://", 8));
}

bool watch_is_phone(const struct watch_options *options)
{
	return options->from && !strncmp(options->from, ADB_PREFIX, strlen(ADB_PREFIX));
}

int watch_open(const struct watch_options *options, struct watch **watch)
{
	struct input *input;
	int error;

	*watch = NULL;
	if (!options->from)
		return watch_open_observer(NULL, options, watch);
	if (options->observer.feed || options->observer.btf_path)
		return log_error(-EINVAL,
				 "--feed and --btf are about this kernel, which --from does "
				 "not read; leave out one of them");
	if (options->observer.cpu_detail)
		return log_error(-EINVAL,
				 "--cpu-detail is about this kernel, which --from does not "
				 "read; leave out one of them");
	if (options->observer.counters)
		return log_error(-EINVAL,
				 "--counters reads this machine's GPU, which --from does not; "
				 "an input that has counters shows them without it");
	if (watch_is_remote(options))
		return options->observer.target_ns ? refuse_target() :
						     watch_open_remote(options, watch);
	if (watch_is_phone(options))
		return phone_open(options, watch);
	error = input_open(options->from, &input);
	return error ? error : watch_open_input(input, options, watch);
}
