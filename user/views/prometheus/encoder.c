// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* What the formats share: families, the order of labels, and histograms as classic samples. */
#include "views/prometheus/encoder.h"

#include <stdlib.h>
#include <string.h>

#include "views/prometheus/buckets.h"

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

void encoder_value(struct encoder *encoder, const struct labels *labels, double value)
{
	struct sample sample;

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

void encoder_histogram(struct encoder *encoder, const struct labels *labels,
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
			encoder_value(encoder, &labels,
				      (double)series->value / (double)unit_scale(metric->unit));
	}
}

int encoder_finish(struct encoder *encoder)
{
	end_family(encoder);
	free(encoder->pending);
	encoder->pending = NULL;
	encoder->pending_size = 0;
	return encoder->error;
}
