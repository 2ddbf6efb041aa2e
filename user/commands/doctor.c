// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top doctor: attaches for a moment, and says what can be seen, what cannot, and the remedy. */
#include <errno.h>
#include <string.h>

#include "commands/command.h"
#include "commands/recipe.h"
#include "commands/session.h"
#include "drivers/driver.h"
#include "kernel/kernel.h"
#include "util/output.h"
#include "util/text.h"
#include "views/text/doctor.h"

static struct source *add_check(struct diagnosis *diagnosis, const char *name,
				const struct source *obstacle)
{
	struct source *check = &diagnosis->checks[diagnosis->check_count++];

	*check = obstacle ? *obstacle : (struct source){ .state = SOURCE_ACTIVE };
	text_copy(check->name, sizeof(check->name), name);
	return check;
}

static void on_obstacle(void *diagnosis, const char *feed, const struct source *obstacle)
{
	add_check(diagnosis, strcmp(feed, "bpf") ? "tracefs-feed" : "bpf-feed", obstacle);
}

static void check_kernel(struct diagnosis *diagnosis, const struct kernel *kernel,
			 const struct watch_options *options)
{
	struct source btf = { 0 }, kprobes = { 0 };

	source_explain(
		&btf, "no-btf", "build the kernel with CONFIG_DEBUG_INFO_BTF, or pass --btf FILE",
		"this kernel has no BTF; only frame stages and the owners of page faults need it");
	source_explain(
		&kprobes, "no-kprobes",
		"build the kernel with CONFIG_KPROBES and CONFIG_KPROBE_EVENTS",
		"this kernel has no kprobes; only frame stages and the details of page faults need them");
	add_check(diagnosis, "tracefs", kernel->tracefs[0] ? NULL : &kernel->no_tracefs);
	add_check(diagnosis, "btf", kernel->has_btf || options->observer.btf_path ? NULL : &btf);
	add_check(diagnosis, "kprobes", kernel->has_kprobes ? NULL : &kprobes);
}

/* With no feed, every driver that is here shares the first feed's obstacle. */
static int list_unreachable(struct diagnosis *diagnosis, const struct kernel *kernel)
{
	const struct source *obstacle = &diagnosis->checks[0];

	diagnosis->no_feed = true;
	diagnosis->blind = !kernel->tracefs[0];
	diagnosis->snapshot.context = kernel_context(kernel);
	for (size_t i = 0; i < driver_count; i++) {
		for (size_t n = 0; n < drivers[i]->source_count; n++) {
			struct source *source =
				snapshot_source(&diagnosis->snapshot, drivers[i]->sources[n].name);

			if (!source)
				return -ENOMEM;
			source->auxiliary = drivers[i]->sources[n].auxiliary;
			source->absent = !driver_is_present(drivers[i], kernel);
			if (source->absent && !diagnosis->blind)
				source_explain(source, "no-driver", "", "no %s driver was found",
					       drivers[i]->name);
			else
				source_explain(source, obstacle->code, "", "%s", obstacle->why);
		}
	}
	return 0;
}

static int listen_to(struct diagnosis *diagnosis, struct watch *watch,
		     const struct watch_options *options, const struct session_options *timing)
{
	bool tracefs = diagnosis->check_count ||
		       (options->observer.feed && strcmp(options->observer.feed, "bpf") != 0);
	bool polls = options->observer.feed && !strcmp(options->observer.feed, "poll");
	struct session session;
	int error = session_begin(&session, timing, watch);

	add_check(diagnosis,
		  options->from ? "perfetto-feed" :
		  polls		? "poll-feed" :
		  tracefs	? "tracefs-feed" :
				  "bpf-feed",
		  NULL);
	error = error ? error : session_step(&session);
	error = error ? error : watch_total(watch, &diagnosis->snapshot);
	for (size_t i = 0; i < diagnosis->snapshot.source_count; i++)
		diagnosis->observable |= (polls || !diagnosis->snapshot.sources[i].auxiliary) &&
					 diagnosis->snapshot.sources[i].state != SOURCE_MISSING;
	return error;
}

static int diagnose(struct diagnosis *diagnosis, struct watch_options *options,
		    const struct session_options *timing)
{
	struct kernel kernel = { 0 };
	struct watch *watch;
	int error;

	options->observer.wait_for_driver = options->observer.list_programs = true;
	options->on_obstacle = on_obstacle;
	options->obstacle_context = diagnosis;
	drivers_survey(&kernel);
	error = watch_open(options, &watch);
	if (!error)
		error = listen_to(diagnosis, watch, options, timing);
	else if (error == -ENODEV)
		error = list_unreachable(diagnosis, &kernel);
	else if (diagnosis->check_count)
		log_note("%s; %s", diagnosis->checks[0].why, diagnosis->checks[0].remedy);
	watch_close(watch);
	check_kernel(diagnosis, &kernel, options);
	return error;
}

/* Every driver's events are asked for, so one line stands for all that were refused. */
static void check_jobs(struct diagnosis *diagnosis)
{
	const struct source *best = snapshot_source_of(&diagnosis->snapshot, METRIC_JOB_RUN);
	struct source lack = { 0 };

	source_explain(
		&lack, "refused", "use a userdebug build, whose GPU driver has job events",
		"this phone gives no GPU job events; frames, clock, memory and busy time do not need them");
	add_check(diagnosis, "job-times", best && best->state != SOURCE_MISSING ? NULL : &lack);
}

static int diagnose_phone(struct diagnosis *diagnosis, const struct watch_options *options,
			  const struct session_options *timing)
{
	struct watch *watch;
	int error = watch_open(options, &watch);

	diagnosis->is_phone = true;
	error = error ?: listen_to(diagnosis, watch, options, timing);
	check_jobs(diagnosis);
	watch_close(watch);
	return error;
}

static int run_doctor(const struct command *command, int argc, char **argv)
{
	struct session_options timing = { .duration_ns = NS_PER_S };
	struct watch_options options = { 0 };
	bool json = false, recipe = false;
	const struct flag flags[] = {
		{ 'd', "duration", "DURATION", "how long to listen for events (default: 1s)",
		  flag_duration, &timing.duration_ns },
		{ 0, "json", NULL, "write JSON", flag_switch, &json },
		{ 0, "recipe", NULL,
		  "print shell lines that record a trace on a device where gpu-top cannot run",
		  flag_switch, &recipe },
		FLAGS_PHONE(&options),
		FLAGS_COUNTERS(&options),
		FLAGS_KERNEL(&options),
		{ 0 },
	};
	struct diagnosis diagnosis = { 0 };
	struct output output;
	int error = flags_parse(command, flags, argc, argv, NULL);

	if (error)
		return command_status(error);
	output_open_stream(&output, NULL);
	if (recipe) {
		record_shell_recipe(output.file);
		return command_status(output_finish(&output));
	}
	error = options.from ? diagnose_phone(&diagnosis, &options, &timing) :
			       diagnose(&diagnosis, &options, &timing);
	if (!error && json)
		error = doctor_write_json(output.file, &diagnosis);
	else if (!error)
		doctor_write_text(output.file, &diagnosis);
	error = error ? error : output_finish(&output);
	snapshot_clear(&diagnosis.snapshot);
	return command_status(error || diagnosis.observable ? error : -ENODEV);
}

const struct command command_doctor = {
	.name = "doctor",
	.summary = "What can be seen here, what cannot, and the remedy.",
	.usage = "[FLAGS]",
	.examples = "  sudo gpu-top doctor\n"
		    "  sudo gpu-top doctor --json -d 5\n"
		    "  gpu-top doctor --from adb:\n"
		    "  gpu-top doctor --recipe >recipe.sh\n"
		    "  adb shell su -c sh <recipe.sh | gpu-top --from -\n",
	.run = run_doctor,
};
