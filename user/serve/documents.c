// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/documents.h"

#include <errno.h>
#include <string.h>

#include "watch/remote.h"
#include "snapshots/dump.h"
#include "util/clock.h"
#include "views/otlp/otlp.h"

void documents_init(struct documents *documents, const struct serve_options *options,
		    const struct network *network)
{
	const char *key;
	json_t *value;

	*documents = (struct documents){
		options,
		.totals = { options->by, options->max_apps },
		.agent = { clock_unix_ns(), network->pid, network->counts, options->listen,
			   push_is_wanted(&options->push), .max_apps = options->max_apps },
	};
	agent_instance(documents->instance, sizeof(documents->instance));
	labels_set(&documents->push_labels, "instance", documents->instance);
	labels_set(&documents->push_labels, "job", "gpu-top");
	json_object_foreach(options->labels, key, value) {
		if (!labels_get(&documents->push_labels, key))
			labels_set(&documents->labels, key, json_string_value(value));
		labels_set(&documents->push_labels, key, json_string_value(value));
	}
}

void documents_free(struct documents *documents)
{
	watch_close(documents->watch);
	hitches_close(documents->hitches);
	totals_clear(&documents->totals);
	for (size_t i = 0; i < ARRAY_SIZE(documents->pushed_gauges); i++)
		json_decref(documents->pushed_gauges[i]);
}

static void encode_metrics(struct documents *documents, struct encoder *encoder)
{
	documents->agent.apps = json_object_size(documents->totals.apps);
	encoder_snapshot(encoder, &documents->totals.sum);
	agent_encode(&documents->agent, &documents->totals.sum, encoder);
	if (documents->hitches)
		hitches_encode(documents->hitches, encoder);
}

static int write_scrape(struct documents *documents, const struct encoder_format *format, FILE *out)
{
	struct encoder encoder = { format, out, &documents->labels };

	encode_metrics(documents, &encoder);
	return encoder_finish(&encoder);
}

/* With `ended`, it says that every series is over, so that none lingers beside its successor. */
static int write_push(struct documents *documents, bool otlp, bool ended, FILE *out)
{
	json_t **before = &documents->pushed_gauges[otlp];
	u64 unix_ms = clock_unix_ns() / NS_PER_MS;
	struct encoder encoder = { documents->options->push.native ? &encoder_push_native :
								     &encoder_push,
				   out,
				   &documents->push_labels,
				   .start_unix_ms = documents->agent.start_unix_ns / NS_PER_MS,
				   .ended = ended,
				   .gauges = ended ? NULL : json_object() };

	/* A receiver refuses a second value for the same millisecond. */
	if (documents->pushed_unix_ms - unix_ms < 1000)
		unix_ms = documents->pushed_unix_ms + 1;
	encoder.unix_ms = documents->pushed_unix_ms = unix_ms;
	if (otlp)
		encoder.format = &encoder_otlp;
	encode_metrics(documents, &encoder);
	if (encoder.gauges) {
		encoder_end_gauges(&encoder, *before);
		json_decref(*before);
		*before = encoder.gauges;
	}
	return encoder_finish(&encoder);
}

static int write_dump(struct documents *documents, FILE *out)
{
	struct snapshot total = { 0 };
	int error = watch_total(documents->watch, &total);

	error = error ?: snapshot_add_labels(&total, documents->options->labels);
	if (!error && !documents->ended && documents->wanted == DOCUMENT_LIVE_DUMP)
		error = remote_mark_live(&total, documents->agent.start_unix_ns);
	error = error ?: dump_write(out, &total);
	snapshot_clear(&total);
	return error;
}

int documents_write(struct documents *documents, FILE *out)
{
	const struct archive *archive =
		documents->hitches ? hitches_archive(documents->hitches) : NULL;

	switch (documents->wanted) {
	case DOCUMENT_TEXT:
		return write_scrape(documents, &encoder_text, out);
	case DOCUMENT_PROTOBUF:
		return write_scrape(documents, &encoder_protobuf, out);
	case DOCUMENT_PUSH:
	case DOCUMENT_PUSH_END:
		return write_push(documents, false, documents->wanted == DOCUMENT_PUSH_END, out);
	case DOCUMENT_OTLP:
	case DOCUMENT_OTLP_END:
		return write_push(documents, true, documents->wanted == DOCUMENT_OTLP_END, out);
	case DOCUMENT_OTLP_HITCH:
		return otlp_write_event(out, &documents->push_labels, documents->wanted_event);
	case DOCUMENT_HITCHES:
		return archive ? archive_write_list(archive, out) : -ENOENT;
	case DOCUMENT_HITCH:
		return archive ? archive_write_record(archive, documents->wanted_id, out) : -ENOENT;
	case DOCUMENT_DUMP:
	case DOCUMENT_LIVE_DUMP:
		return write_dump(documents, out);
	default:
		fputs("ok\n", out);
		return 0;
	}
}
