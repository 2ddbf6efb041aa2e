// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Samsung's job events, for Exynos kernels whose gator events are compiled out. */
#include "samsung/samsung.h"

#include <string.h>

#include "drivers/ktrace/slots.h"
#include "samsung/samsung.skel.h"

#define SAMSUNG_START "mali_job_systrace_event_start"
#define SAMSUNG_STOP "mali_job_systrace_event_stop"

enum {
	FIELD_TGID,
	FIELD_KIND,
	FIELD_ATOM
};

/* The text is "tracing_mark_write: S|TGID|KIND|ATOM|...", and a string would run over the bars. */
static bool parse_kind(const char *text, size_t length, struct event *event)
{
	const char *end = text + length, *bar = memchr(text, '|', length);

	bar = bar ? memchr(bar + 1, '|', end - bar - 1) : NULL;
	if (!bar || bar + 1 == end)
		return false;
	event->string[0][0] = bar[1];
	return event_has(event, FIELD_TGID) && event_has(event, FIELD_ATOM);
}

/* A trace names no system, so there one spelling serves both. */
static bool leave_text(const char *text, size_t length, struct event *event)
{
	return false;
}

static void job_event(struct model *m, void *state, const struct event *event)
{
	samsung_job(m, state, event->tag, event->string[0][0], event->value[FIELD_TGID],
		    event->value[FIELD_ATOM]);
}

// clang-format off
#define JOB_EVENT(system, name, started, parser) \
	{ system, name, 0, true, .tag = (started), .handle = job_event, .parse_text = (parser), \
	  .fields = { { "tgid", "|" }, { "ev_str|job_name", NULL, FIELD_STRING }, { "job_id", "-job|" } } }
// clang-format on

static const struct event_def events[] = {
	JOB_EVENT("mali_systrace", SAMSUNG_START, true, parse_kind),
	JOB_EVENT("mali_systrace", SAMSUNG_STOP, false, parse_kind),
	JOB_EVENT("mali-systrace", SAMSUNG_START, true, leave_text),
	JOB_EVENT("mali-systrace", SAMSUNG_STOP, false, leave_text),
};

static const struct probe probes[] = {
	{ "job_started", PROBE_RAW, SAMSUNG_START },
	{ "job_stopped", PROBE_RAW, SAMSUNG_STOP },
};

static void setup(struct driver_run *run)
{
	struct samsung_state *state = run->state;

	slots_setup(run, &state->jobs);
}

static void forget(struct driver_run *run, u64 now_ns)
{
	struct samsung_state *state = run->state;

	slots_clear(run->model, &state->jobs);
}

static void explain(const struct driver_run *run, unsigned int number, struct source *source)
{
	if (!slots_explain_unused(run, source) && source->state == SOURCE_ACTIVE)
		source_explain(
			source, "runs-only", "",
			"no waits, pre-emptions or failures: Samsung's events tell of runs alone");
}

static const struct source_def sources[] = { { "samsung.jobs", .rank = RANK_SAMSUNG_JOBS,
					       .outright = true } };
static const struct probe_object objects[] = { { samsung_bpf__elf_bytes, NULL, LIST(probes) } };

const struct driver samsung_driver = {
	"samsung",
	LIST(sources),
	LIST(events),
	LIST(objects),
	sizeof(struct samsung_state),
	.setup = setup,
	.forget = forget,
	.explain = explain,
};
