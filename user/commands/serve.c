// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* gpu-top serve: metrics for Prometheus, by scrape, textfile or push. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "commands/recorder_flags.h"
#include "serve/collector.h"
#include "serve/ration.h"

#define DEFAULT_INTERVAL_NS (30 * NS_PER_S)
#define SHORTEST_INTERVAL_NS (10 * NS_PER_MS)
#define DEFAULT_SPOOL_BYTES (64 << 20)
#define DEFAULT_HITCH_BYTES (32 << 20)
#define MAX_OWN_LABELS 12

static const char *flag_by(const char *text, void *target)
{
	static const char *const names[] = { "app", "name", "pid", "cgroup" }; /* by their bits */
	unsigned int by = 0;

	do {
		size_t length = strcspn(text, ","), i = 0;

		while (strlen(names[i]) != length || strncmp(text, names[i], length) != 0)
			if (++i == ARRAY_SIZE(names))
				return "app, name, cgroup or pid, or cgroup beside another: app,cgroup";
		by |= 1U << i;
		text += length;
	} while (*text++);
	*(unsigned int *)target = by;
	return __builtin_popcount(by & ~TOTALS_BY_CGROUP) > 1 ? "only one of app, name and pid" :
								NULL;
}

static const char *flag_size(const char *text, void *target)
{
	char *unit;
	double size = strtod(text, &unit);
	const char *prefixes = "KMG", *prefix;

	unit += strspn(unit, " ");
	prefix = *unit ? strchr(prefixes, toupper((u8)*unit)) : NULL;
	if (prefix) {
		size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
		unit += 1 + (unit[1] == 'i');
	}
	if ((*unit && strcasecmp(unit, "B") != 0) || !(size >= 64 << 10 && size <= 1U << 31))
		return "a size from 64K to 2G, such as 32M";
	*(u64 *)target = (u64)size;
	return NULL;
}

static const char *flag_max_apps(const char *text, void *target)
{
	if (flag_count(text, target) || *(unsigned int *)target > TOTALS_MAX_APPS)
		return "a number from 1 to 1000";
	return NULL;
}

static int check_labels(json_t *labels)
{
	const char *key;
	json_t *value;

	if (json_object_size(labels) > MAX_OWN_LABELS)
		return log_error(-EINVAL, "there are more than %d of --label; leave some out",
				 MAX_OWN_LABELS);
	json_object_foreach(labels, key, value) {
		if (!strncmp(key, "__", 2) || !strcmp(key, "le") || !strcmp(key, "quantile") ||
		    totals_uses_label(key) || agent_uses_label(key))
			return log_error(-EINVAL,
					 "--label %s: the metrics use that name themselves; choose "
					 "another, such as release or device_%s",
					 key, key);
		if (!json_string_length(value) || json_string_length(value) >= TOTALS_VALUE_SIZE)
			return log_error(-EINVAL, "--label %s: give it a value of 1 to %d bytes",
					 key, TOTALS_VALUE_SIZE - 1);
	}
	return 0;
}

static int check_hitches(const struct serve_options *options)
{
	const struct hitch_options *hitches = &options->hitches;

	if (!hitches->path &&
	    (hitches->cap_bytes || hitches->per_hour || hitches->recorder.around_ns ||
	     recorder_flags_choose(&hitches->recorder)))
		return log_error(-EINVAL,
				 "--hitches-size, --hitches-per-hour, --around, " RECORDER_CHOICES
				 " need --hitches DIR");
	if (hitches->per_hour > RATION_MAX)
		return log_error(-EINVAL, "--hitches-per-hour is at most %d", RATION_MAX);
	if (hitches->path && json_object_get(options->labels, "trigger"))
		return log_error(-EINVAL,
				 "--label trigger: --hitches uses that name; choose another");
	return 0;
}

static int check(const struct serve_options *options)
{
	const struct push_options *push = &options->push;
	const char *suffix = options->textfile ? strrchr(options->textfile, '.') : NULL;

	if (!push->url && push->native)
		return log_error(-EINVAL,
				 "--push-native needs --push; OTLP always has all buckets");
	if (!push_is_wanted(push) && (push->headers_path || push->ca_path || push->spool_path))
		return log_error(
			-EINVAL,
			"--push-headers, --push-ca and --spool need --push or --push-otlp");
	if (push->spool_bytes && !push->spool_path)
		return log_error(-EINVAL, "--spool-size needs --spool");
	if (options->interval_ns && !push_is_wanted(push) && !options->textfile)
		return log_error(-EINVAL,
				 "-i needs --push or --textfile; a scraper sets its own pace");
	if (options->interval_ns && options->interval_ns < SHORTEST_INTERVAL_NS)
		return log_error(-EINVAL, "the interval must be 10ms or more");
	if (options->textfile && (!suffix || strcmp(suffix, ".prom") != 0))
		log_note("node_exporter reads only files that end in .prom, which %s does not",
			 options->textfile);
	return check_hitches(options) ?: check_labels(options->labels);
}

static int serve(struct serve_options *options)
{
	struct network network;
	int error;

	if (!options->listen && !options->textfile && !push_is_wanted(&options->push))
		options->listen = SERVE_DEFAULT_LISTEN;
	if (!options->interval_ns)
		options->interval_ns = DEFAULT_INTERVAL_NS;
	options->push.spool_bytes = options->push.spool_bytes ?: DEFAULT_SPOOL_BYTES;
	options->hitches.cap_bytes = options->hitches.cap_bytes ?: DEFAULT_HITCH_BYTES;
	options->hitches.per_hour = options->hitches.per_hour ?: RATION_DEFAULT;
	error = network_start(&network, options);
	error = error ?: collector_run(options, &network);
	network_stop(&network);
	return error;
}

static int run_serve(const struct command *command, int argc, char **argv)
{
	struct serve_options options = { .by = TOTALS_BY_APP, .max_apps = TOTALS_DEFAULT_APPS };
	const struct flag flags[] = {
		{ 0, "listen", "ADDR:PORT",
		  "where to listen; :PORT is every address (default: " SERVE_DEFAULT_LISTEN
		  ", or nowhere with --textfile or a push)",
		  flag_text, &options.listen },
		{ 0, "textfile", "FILE", "keep the metrics in this file, for node_exporter",
		  flag_text, &options.textfile },
		{ 0, "push", "URL", "send them there by Prometheus remote write", flag_text,
		  &options.push.url },
		{ 0, "push-otlp", "URL", "send them there by OTLP over HTTP; /v1/metrics is added",
		  flag_text, &options.push.otlp_url },
		{ 0, "push-headers", "FILE", "add this file's 'Name: value' lines to each push",
		  flag_input, &options.push.headers_path },
		{ 0, "push-ca", "FILE", "trust these certificates, not the system's", flag_input,
		  &options.push.ca_path },
		{ 0, "push-native", NULL, "push native histograms, not classic buckets",
		  flag_switch, &options.push.native },
		{ 0, "spool", "DIR", "keep the pushes that wait in this folder, across restarts",
		  flag_text, &options.push.spool_path },
		{ 0, "spool-size", "SIZE", "its cap (default: 64M)", flag_size,
		  &options.push.spool_bytes },
		{ 'i', "interval", "INTERVAL",
		  "the time between pushes or textfiles (default: 30s)", flag_duration,
		  &options.interval_ns },
		{ 0, "label", "KEY=VALUE", "put this on every series; repeatable", flag_label,
		  &options.labels },
		{ 0, "by", "app|name|cgroup|pid",
		  "what keeps processes apart (default: app); app,cgroup keeps both", flag_by,
		  &options.by },
		{ 0, "max-apps", "COUNT", "how many get series; the rest are 'other' (default: 64)",
		  flag_max_apps, &options.max_apps },
		{ 0, "hitches", "DIR",
		  "keep there a timeline of each late frame, pause, reset, failed or stuck job, and SIGUSR1",
		  flag_text, &options.hitches.path },
		{ 0, "hitches-size", "SIZE", "its cap (default: 32M)", flag_size,
		  &options.hitches.cap_bytes },
		{ 0, "hitches-per-hour", "COUNT", "the most that are written (default: 20)",
		  flag_count, &options.hitches.per_hour },
		FLAGS_RECORDER(&options.hitches.recorder),
		FLAGS_COUNTERS(&options.watch),
		FLAGS_FROM(&options.watch),
		FLAGS_TARGET_FPS(&options.watch),
		FLAGS_KERNEL(&options.watch),
		{ 0 },
	};
	int error = flags_parse(command, flags, argc, argv, NULL);

	error = error ?: check(&options);
	error = error ?: serve(&options);
	json_decref(options.labels);
	return command_status(error);
}

const struct command command_serve = {
	.name = "serve",
	.summary = "Metrics for Prometheus, by scrape, textfile or push.",
	.usage = "[FLAGS]",
	.examples =
		"  sudo gpu-top serve --listen :24610 --label release=2.4\n"
		"  sudo gpu-top serve --textfile /var/lib/prometheus/node-exporter/gpu.prom\n"
		"  sudo gpu-top serve --push https://metrics.example/api/v1/write \\\n"
		"      --push-headers /etc/gpu-top/headers\n"
		"  sudo gpu-top serve --push-otlp https://otel.example --spool /var/lib/gpu-top\n"
		"  sudo gpu-top serve --hitches /var/lib/gpu-top/hitches --late-by 50ms\n"
		"  gpu-top serve --from trace.txt\n",
	.run = run_serve,
};
