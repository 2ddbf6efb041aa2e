// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the formats share: families, the order of labels, and histograms as classic samples. */
#include "views/prometheus/encoder.h"

#include <string.h>

#include "views/prometheus/buckets.h"

#define GAUGE_KEY_SIZE 2048

void sample_add_label(struct sample *sample, const char *key, const char *value)
{
	unsigned int at = sample->label_count;

	if (!*value || at == ENCODER_MAX_LABELS)
		return;
	for (; at && strcmp(sample->labels[at - 1].key, key) > 0; at--)
		sample->labels[at] = sample->labels[at - 1];
	sample->labels[at] = (struct label){ key, value };
	sample->label_count++;
}

static void add_labels(struct sample *sample, const struct labels *labels)
{
	for (unsigned int i = 0; labels && i < labels->count; i++)
		sample_add_label(sample, labels->items[i].key, labels->items[i].value);
}

static void begin_sample(struct encoder *encoder, const struct labels *labels,
			 struct sample *sample)
{
	if (!encoder->in_family && encoder->format->begin_family)
		encoder->format->begin_family(encoder);
	encoder->in_family = true;
	*sample = (struct sample){ .suffix = "" };
	add_labels(sample, labels);
	add_labels(sample, encoder->common);
}

static void end_family(struct encoder *encoder)
{
	if (encoder->in_family && encoder->format->end_family)
		encoder->format->end_family(encoder);
	encoder->in_family = false;
}

void encoder_family(struct encoder *encoder, const char *name, enum metric_kind kind,
		    const char *help)
{
	end_family(encoder);
	snprintf(encoder->name, sizeof(encoder->name), ENCODER_PREFIX "%s", name);
	encoder->kind = kind;
	encoder->help = help;
}

/* The key is its name, and each label's key and value, all with their final zeros. */
static void note_gauge(struct encoder *encoder, const struct labels *labels)
{
	char key[GAUGE_KEY_SIZE], *end = stpcpy(key, encoder->name + strlen(ENCODER_PREFIX)) + 1;

	for (unsigned int i = 0; labels && i < labels->count; i++) {
		const struct label *label = &labels->items[i];

		if (strlen(label->key) + strlen(label->value) + 2 >
		    (size_t)(key + sizeof(key) - end))
			return;
		end = stpcpy(stpcpy(end, label->key) + 1, label->value) + 1;
	}
	json_object_setn_new_nocheck(encoder->gauges, key, (size_t)(end - key), json_true());
}

void encoder_end_gauges(struct encoder *encoder, json_t *before)
{
	const char *key;
	size_t length;
	json_t *value;

	encoder->ended = true;
	json_object_keylen_foreach(before, key, length, value) {
		struct labels labels = { 0 };

		if (json_object_getn(encoder->gauges, key, length))
			continue;
		for (const char *at = strchr(key, '\0') + 1; at < key + length;) {
			const char *text = strchr(at, '\0') + 1;

			labels_set(&labels, at, text);
			at = strchr(text, '\0') + 1;
		}
		encoder_family(encoder, key, KIND_GAUGE, "");
		encoder_value(encoder, &labels, 0);
	}
}

void encoder_value(struct encoder *encoder, const struct labels *labels, double value)
{
	struct sample sample;

	if (encoder->gauges && encoder->kind == KIND_GAUGE && !encoder->ended)
		note_gauge(encoder, labels);
	begin_sample(encoder, labels, &sample);
	sample.value = value;
	encoder->format->sample(encoder, &sample);
}

static void write_part(struct encoder *encoder, const struct sample *whole, const char *suffix,
		       const char *bound, double value)
{
	struct sample part = *whole;

	part.suffix = suffix;
	part.value = value;
	sample_add_label(&part, "le", bound);
	encoder->format->sample(encoder, &part);
}

static void encoder_histogram(struct encoder *encoder, const struct labels *labels,
			      const struct histogram *histogram)
{
	const struct classic_bound *bounds = buckets_classic_bounds();
	u64 counts[CLASSIC_BUCKETS];
	struct sample sample;

	begin_sample(encoder, labels, &sample);
	if (encoder->format->whole_histograms) {
		sample.histogram = histogram;
		encoder->format->sample(encoder, &sample);
		return;
	}
	buckets_classic(histogram, counts);
	for (size_t i = 0; i < CLASSIC_BUCKETS; i++)
		write_part(encoder, &sample, "_bucket", bounds[i].text, (double)counts[i]);
	write_part(encoder, &sample, "_bucket", "+Inf", (double)histogram->count);
	write_part(encoder, &sample, "_sum", "", (double)histogram->sum_ns / NS_PER_S);
	write_part(encoder, &sample, "_count", "", (double)histogram->count);
}

void encoder_snapshot(struct encoder *encoder, const struct snapshot *snapshot)
{
	enum metric_id family = METRIC_NONE;

	snapshot_for_each(series, snapshot) {
		const struct metric *metric = series->metric;
		struct labels labels = series_labels(series);

		if (metric->id != family)
			encoder_family(encoder, metric->name, metric->kind, metric->help);
		family = metric->id;
		if (metric->kind == KIND_HISTOGRAM)
			encoder_histogram(encoder, &labels, &series->histogram);
		else
			encoder_value(encoder, &labels, series_in_units(series));
	}
}

int encoder_finish(struct encoder *encoder)
{
	end_family(encoder);
	if (encoder->format->finish)
		encoder->format->finish(encoder);
	encoder->whole.failed |= packed_free(&encoder->family) < 0;
	return packed_free(&encoder->whole);
}
