// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Prometheus's protobuf formats: a scrape, and remote write. Each series is packed from the stack. */
#include <string.h>

#include "views/prometheus/buckets.h"
#include "views/prometheus/encoder.h"
#include "wire.pb-c.h"

#define SCHEMA 4
/* With a threshold of 0, Prometheus takes an empty histogram and its whole family for classic. */
#define ZERO_THRESHOLD 0x1p-128
/* A signalling NaN, which must never pass through a floating-point register. */
#define STALE_MARKER 0x7ff0000000000002

struct wire_labels {
	Wire__Label items[ENCODER_MAX_LABELS];
	Wire__Label *list[ENCODER_MAX_LABELS];
};

struct native_buckets {
	Wire__Span spans[BUCKET_COUNT / 2 + 1];
	Wire__Span *span_list[BUCKET_COUNT / 2 + 1];
	int64_t deltas[BUCKET_COUNT];
	size_t span_count;
	size_t delta_count;
};

static Wire__Label **list_labels(const struct sample *sample, struct wire_labels *labels)
{
	for (unsigned int i = 0; i < sample->label_count; i++) {
		labels->items[i] = (Wire__Label)WIRE__LABEL__INIT;
		labels->items[i].name = (char *)sample->labels[i].key;
		labels->items[i].value = (char *)sample->labels[i].value;
		labels->list[i] = &labels->items[i];
	}
	return labels->list;
}

/* Each span counts from the end of the one before, and each bucket from its neighbour. */
static void list_native(const struct histogram *histogram, struct native_buckets *native)
{
	Wire__Span *span = NULL;
	u64 before = 0;
	int end = 0;

	native->span_count = native->delta_count = 0;
	for (int i = 0; i < histogram->length; i++) {
		int index = histogram->first + i;

		if (!histogram->counts[i])
			continue;
		if (!span || index != end) {
			span = &native->spans[native->span_count];
			native->span_list[native->span_count++] = span;
			*span = (Wire__Span)WIRE__SPAN__INIT;
			span->offset = index - end;
		}
		span->length++;
		end = index + 1;
		native->deltas[native->delta_count++] = (int64_t)(histogram->counts[i] - before);
		before = histogram->counts[i];
	}
}

/* Both formats' histograms have these members. */
#define FILL_NATIVE(message, histogram, native)                         \
	do {                                                            \
		list_native(histogram, &(native));                      \
		(message).count = (histogram)->count;                   \
		(message).sum = (double)(histogram)->sum_ns / NS_PER_S; \
		(message).schema = SCHEMA;                              \
		(message).zero_threshold = ZERO_THRESHOLD;              \
		(message).spans = (native).span_list;                   \
		(message).n_spans = (native).span_count;                \
		(message).deltas = (native).deltas;                     \
		(message).n_deltas = (native).delta_count;              \
	} while (0)

static void scrape_begin_family(struct encoder *encoder)
{
	static const Wire__Family__Kind kinds[] = {
		[KIND_COUNTER] = WIRE__FAMILY__KIND__COUNTER,
		[KIND_GAUGE] = WIRE__FAMILY__KIND__GAUGE,
		[KIND_HISTOGRAM] = WIRE__FAMILY__KIND__HISTOGRAM,
	};
	Wire__Family family = WIRE__FAMILY__INIT;

	family.name = encoder->name;
	family.help = (char *)encoder->help;
	family.has_kind = true;
	family.kind = kinds[encoder->kind];
	packed_add(&encoder->family, &family.base);
}

static void scrape_pack(struct encoder *encoder, const struct sample *sample, Wire__Metric metric)
{
	Wire__Family family = WIRE__FAMILY__INIT;
	struct wire_labels labels;

	metric.labels = list_labels(sample, &labels);
	metric.n_labels = sample->label_count;
	family.metrics = (Wire__Metric *[]){ &metric };
	family.n_metrics = 1;
	packed_add(&encoder->family, &family.base);
}

/* With the classic buckets too, for a server that reads protobuf but keeps no native histograms. */
static void scrape_histogram(struct encoder *encoder, const struct sample *sample)
{
	const struct classic_bound *bounds = buckets_classic_bounds();
	Wire__Bucket buckets[CLASSIC_BUCKETS], *bucket_list[CLASSIC_BUCKETS];
	Wire__Histogram histogram = WIRE__HISTOGRAM__INIT;
	Wire__Metric metric = WIRE__METRIC__INIT;
	struct native_buckets native;
	u64 counts[CLASSIC_BUCKETS];

	FILL_NATIVE(histogram, sample->histogram, native);
	buckets_classic(sample->histogram, counts);
	for (size_t i = 0; i < CLASSIC_BUCKETS; i++) {
		buckets[i] = (Wire__Bucket)WIRE__BUCKET__INIT;
		buckets[i].cumulative_count = counts[i];
		buckets[i].upper_bound = bounds[i].seconds;
		bucket_list[i] = &buckets[i];
	}
	histogram.buckets = bucket_list;
	histogram.n_buckets = CLASSIC_BUCKETS;
	metric.histogram = &histogram;
	scrape_pack(encoder, sample, metric);
}

static void scrape_sample(struct encoder *encoder, struct sample *sample)
{
	Wire__Metric metric = WIRE__METRIC__INIT;
	Wire__Value value = WIRE__VALUE__INIT;

	if (sample->histogram) {
		scrape_histogram(encoder, sample);
		return;
	}
	value.value = sample->value;
	*(encoder->kind == KIND_GAUGE ? &metric.gauge : &metric.counter) = &value;
	scrape_pack(encoder, sample, metric);
}

static void scrape_end_family(struct encoder *encoder)
{
	size_t length = encoder->family.length;

	for (; length > 0x7f; length >>= 7)
		putc_unlocked((int)(length & 0x7f) | 0x80, encoder->out);
	putc_unlocked((int)length, encoder->out);
	packed_flush(&encoder->family, encoder->out);
}

static void push_sample(struct encoder *encoder, struct sample *sample)
{
	Wire__HistogramSample histogram = WIRE__HISTOGRAM_SAMPLE__INIT, *histograms = &histogram;
	Wire__Sample value = WIRE__SAMPLE__INIT, *values = &value;
	Wire__Series series = WIRE__SERIES__INIT;
	Wire__Push push = WIRE__PUSH__INIT;
	char name[ENCODER_NAME_SIZE + 16];
	struct sample named = *sample;
	struct native_buckets native;
	struct wire_labels labels;

	snprintf(name, sizeof(name), "%s%s", encoder->name, sample->suffix);
	sample_add_label(&named, "__name__", name);
	series.labels = list_labels(&named, &labels);
	series.n_labels = named.label_count;
	if (sample->histogram && !encoder->ended) {
		FILL_NATIVE(histogram, sample->histogram, native);
		histogram.unix_ms = (int64_t)encoder->unix_ms;
		series.histograms = &histograms;
		series.n_histograms = 1;
	} else {
		value.bits = STALE_MARKER;
		if (!encoder->ended)
			memcpy(&value.bits, &sample->value, sizeof(value.bits));
		value.unix_ms = (int64_t)encoder->unix_ms;
		series.samples = &values;
		series.n_samples = 1;
	}
	push.series = (Wire__Series *[]){ &series };
	push.n_series = 1;
	packed_add(&encoder->family, &push.base);
	packed_flush(&encoder->family, encoder->out);
}

const struct encoder_format encoder_protobuf = { scrape_begin_family, scrape_sample,
						 scrape_end_family, .whole_histograms = true };
const struct encoder_format encoder_push = { .sample = push_sample };
const struct encoder_format encoder_push_native = { .sample = push_sample,
						    .whole_histograms = true };
