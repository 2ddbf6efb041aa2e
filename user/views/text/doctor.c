// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/text/doctor.h"

#include <errno.h>
#include <string.h>

#include "snapshots/dump.h"
#include "util/text.h"

#define INDENT 30

static void write_paragraph(FILE *file, int column, const char *lead, const char *text)
{
	char safe[4 * SOURCE_TEXT_SIZE], joined[2 * SOURCE_TEXT_SIZE];

	snprintf(joined, sizeof(joined), "%s%s", lead, text);
	text_write_wrapped(file, text_printable(safe, sizeof(safe), joined, false), column, INDENT);
}

static void write_entry(FILE *file, const struct source *source, const char *state)
{
	int column = fprintf(file, "  %-18s %s", source->name, state);

	write_paragraph(file, column, "", source->why);
	/* A command stays on one line, so that it can be pasted. */
	if (!strcmp(source->code, "switch-off"))
		fprintf(file, "%*sRemedy:\n    %s\n", INDENT, "", source->remedy);
	else if (source->remedy[0])
		write_paragraph(file, 0, "Remedy: ", source->remedy);
}

static void write_machine(FILE *file, const struct snapshot *snapshot)
{
	const json_t *gpus = json_object_get(snapshot->context, "gpus");
	const char *name, *governor = snapshot_context(snapshot, "governor");
	char safe[512];
	json_t *description;

	fprintf(file, "Linux %s on %s\n", snapshot_context(snapshot, "kernel"),
		snapshot_context(snapshot, "machine"));
	json_object_foreach((json_t *)gpus, name, description)
		fprintf(file, "GPU %s: %s%s\n", name,
			text_printable(safe, sizeof(safe), json_string_value(description), false),
			snapshot_is_simulated(snapshot) ? " (simulated)" : "");
	if (!json_object_size(gpus))
		fputs("No GPU device was found under /sys\n", file);
	if (governor)
		fprintf(file, "Governor: %s\n",
			text_printable(safe, sizeof(safe), governor, false));
}

static void write_phone(FILE *file, const struct snapshot *snapshot)
{
	static const char *const lines[][2] = { { "Phone", "host" },
						{ "Android", "android" },
						{ "Linux", "kernel" } };
	char safe[1024];

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		if (snapshot_context(snapshot, lines[i][1]))
			fprintf(file, "%s %s\n", lines[i][0],
				text_printable(safe, sizeof(safe),
					       snapshot_context(snapshot, lines[i][1]), false));
}

/* A driver can have more to say of an absent source than that it is absent. */
static bool is_folded(const struct diagnosis *diagnosis, const struct source *source)
{
	return source->absent &&
	       (diagnosis->blind || diagnosis->is_phone || !strcmp(source->code, "no-driver"));
}

static void write_absent(FILE *file, const struct diagnosis *diagnosis)
{
	const char *lead = diagnosis->blind    ? "cannot look for" :
			   diagnosis->is_phone ? "not on this phone" :
						 "no driver here for";
	const struct snapshot *snapshot = &diagnosis->snapshot;
	char names[1024] = "";

	for (size_t i = 0; i < snapshot->source_count; i++)
		if (is_folded(diagnosis, &snapshot->sources[i]))
			snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
				 *names ? ", " : "", snapshot->sources[i].name);
	if (*names)
		text_write_wrapped(file, names, fprintf(file, "  %s", lead), INDENT);
}

static bool has_source(const struct snapshot *snapshot, enum source_state at_least)
{
	for (size_t i = 0; i < snapshot->source_count; i++)
		if (!snapshot->sources[i].absent && !snapshot->sources[i].auxiliary &&
		    snapshot->sources[i].state >= at_least)
			return true;
	return false;
}

static const char *verdict(const struct diagnosis *diagnosis)
{
	if (has_source(&diagnosis->snapshot, SOURCE_ACTIVE))
		return "gpu-top can observe this machine.";
	if (diagnosis->observable)
		return "gpu-top can attach here, but no event came. Run it again while the GPU has work.";
	if (diagnosis->no_feed)
		return "Nothing can be observed until one of the feeds works: see the remedies above. "
		       "--feed poll needs no root, and shows what this user may read.";
	if (has_source(&diagnosis->snapshot, SOURCE_MISSING))
		return "Nothing can be observed: a driver is here, but see the reasons above.";
	return "Nothing can be observed: no driver that gpu-top knows is loaded. It knows Mali "
	       "(kbase, Utgard, Panfrost, Panthor, Lima), Adreno (kgsl, msm), the DRM scheduler's "
	       "other drivers, and DRM displays.";
}

void doctor_write_text(FILE *file, const struct diagnosis *diagnosis)
{
	const struct snapshot *snapshot = &diagnosis->snapshot;

	(diagnosis->is_phone ? write_phone : write_machine)(file, snapshot);
	fputs("\nKernel\n", file);
	for (size_t i = 0; i < diagnosis->check_count; i++)
		write_entry(file, &diagnosis->checks[i],
			    diagnosis->checks[i].state == SOURCE_ACTIVE ? "yes" : "no");
	fputs("\nSources\n", file);
	for (size_t i = 0; i < snapshot->source_count; i++)
		if (!is_folded(diagnosis, &snapshot->sources[i]))
			write_entry(file, &snapshot->sources[i],
				    source_state_name(snapshot->sources[i].state));
	write_absent(file, diagnosis);
	fputc('\n', file);
	text_write_wrapped(file, verdict(diagnosis), 0, 0);
}

static json_t *check_json(const struct source *check)
{
	json_t *object = dump_source_json(check);

	json_object_del(object, "state");
	json_object_del(object, "observed_seconds");
	json_object_set_new(object, "available", json_boolean(check->state == SOURCE_ACTIVE));
	return object;
}

int doctor_write_json(FILE *file, const struct diagnosis *diagnosis)
{
	const struct snapshot *snapshot = &diagnosis->snapshot;
	json_t *context = json_deep_copy(snapshot->context), *checks = json_array(),
	       *sources = json_array();
	json_t *programs = json_incref(json_object_get(context, "programs")), *all;

	json_object_del(context, "programs");
	for (size_t i = 0; i < diagnosis->check_count; i++)
		json_array_append_new(checks, check_json(&diagnosis->checks[i]));
	for (size_t i = 0; i < snapshot->source_count; i++)
		json_array_append_new(sources, dump_source_json(&snapshot->sources[i]));
	all = json_pack("{sbsosososo}", "observable", diagnosis->observable, "context", context,
			"checks", checks, "sources", sources, "programs",
			programs ? programs : json_array());
	if (!all)
		return -ENOMEM;
	json_dumpf(all, file, JSON_REAL_PRECISION(15));
	fputc('\n', file);
	json_decref(all);
	return 0;
}
