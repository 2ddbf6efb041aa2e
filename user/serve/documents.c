// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/documents.h"

#include <errno.h>
#include <string.h>

#include "watch/remote.h"
#include "snapshots/dump.h"
#include "util/clock.h"

void documents_init(struct documents *documents, const struct serve_options *options,
		    const struct network *network)
{
	const char *key;
	json_t *value;

	*documents = (struct documents){
		options,
		.totals = { options->by, options->max_apps },
		.agent = { clock_unix_ns(), network->pid, network->counts, options->listen,
			   options->push.url, .max_apps = options->max_apps },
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

static int write_metrics(struct documents *documents, struct encoder encoder)
{
	documents->agent.apps = json_object_size(documents->totals.apps);
	encoder_snapshot(&encoder, &documents->totals.sum);
	agent_encode(&documents->agent, &documents->totals.sum, &encoder);
	return encoder_finish(&encoder);
}

static int write_push(struct documents *documents, FILE *out)
{
	u64 unix_ms = clock_unix_ns() / NS_PER_MS;

	/* A receiver refuses a second value for the same millisecond. */
	documents->pushed_unix_ms = unix_ms + (unix_ms == documents->pushed_unix_ms);
	return write_metrics(documents, (struct encoder){ documents->options->push.native ?
								  &encoder_push_native :
								  &encoder_push,
							  out, &documents->push_labels,
							  documents->pushed_unix_ms });
}

static int write_dump(struct documents *documents, FILE *out)
{
	struct snapshot total = { 0 };
	int error = watch_total(documents->watch, &total);

	error = error ? error : snapshot_add_labels(&total, documents->options->labels);
	if (!error && !documents->ended && documents->wanted == DOCUMENT_LIVE_DUMP)
		error = remote_mark_live(&total, documents->agent.start_unix_ns);
	error = error ? error : dump_write(out, &total);
	snapshot_clear(&total);
	return error;
}

int documents_write(struct documents *documents, FILE *out)
{
	switch (documents->wanted) {
	case DOCUMENT_TEXT:
		return write_metrics(documents,
				     (struct encoder){ &encoder_text, out, &documents->labels });
	case DOCUMENT_PROTOBUF:
		return write_metrics(
			documents, (struct encoder){ &encoder_protobuf, out, &documents->labels });
	case DOCUMENT_PUSH:
		return write_push(documents, out);
	case DOCUMENT_DUMP:
	case DOCUMENT_LIVE_DUMP:
		return write_dump(documents, out);
	default:
		fputs("ok\n", out);
		return 0;
	}
}
