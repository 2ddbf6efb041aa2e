// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "views/otlp/otlp.h"

#include <string.h>

#include "otlp.pb-c.h"
#include "util/text.h"

#define SCALE 4
#define CUMULATIVE 2
#define NO_RECORDED_VALUE 1
#define SEVERITY_WARN 13

struct attributes {
	Otlp__Attribute items[ENCODER_MAX_LABELS];
	Otlp__Value values[ENCODER_MAX_LABELS];
	Otlp__Attribute *list[ENCODER_MAX_LABELS];
	size_t count;
};

/* With a NULL `text`, the value is `number`. */
static void add_attribute(struct attributes *all, const char *key, const char *text, double number)
{
	size_t at = all->count;

	if (at == ENCODER_MAX_LABELS)
		return;
	all->values[at] = (Otlp__Value)OTLP__VALUE__INIT;
	all->values[at].text = (char *)text;
	all->values[at].has_number = !text;
	all->values[at].number = number;
	all->items[at] = (Otlp__Attribute)OTLP__ATTRIBUTE__INIT;
	all->items[at].key = (char *)key;
	all->items[at].value = &all->values[at];
	all->list[all->count++] = &all->items[at];
}

static void list_labels(struct attributes *all, const struct label *labels, unsigned int count)
{
	all->count = 0;
	for (const struct label *label = labels; label < labels + count; label++)
		if (strcmp(label->key, "job") != 0 && strcmp(label->key, "instance") != 0)
			add_attribute(all, label->key, label->value, 0);
}

static ProtobufCBinaryData bytes_of(const struct packed *packed)
{
	return (ProtobufCBinaryData){ packed->length, packed->bytes };
}

/* Adds `item` to `outer`, of which `list` and `count` are a repeated field, and that to `into`. */
static void add_nested(struct packed *into, const ProtobufCMessage *outer,
		       ProtobufCBinaryData **list, size_t *count, const ProtobufCMessage *item)
{
	struct packed inner = { 0 };
	ProtobufCBinaryData bytes;

	packed_add(&inner, item);
	bytes = bytes_of(&inner);
	*list = &bytes;
	*count = 1;
	packed_add(into, outer);
	*list = NULL;
	into->failed |= packed_free(&inner) < 0;
}

static void add_item(struct packed *into, const ProtobufCMessage *item)
{
	Otlp__Scoped scoped = OTLP__SCOPED__INIT;

	add_nested(into, &scoped.base, &scoped.items, &scoped.n_items, item);
}

static void add_point(struct encoder *encoder, const ProtobufCMessage *point)
{
	Otlp__Points points = OTLP__POINTS__INIT;

	add_nested(&encoder->family, &points.base, &points.points, &points.n_points, point);
}

static void write_request(FILE *out, const struct labels *common, struct packed *items)
{
	Otlp__Resource resource = OTLP__RESOURCE__INIT;
	Otlp__Request request = OTLP__REQUEST__INIT;
	Otlp__Scoped scoped = OTLP__SCOPED__INIT;
	Otlp__Batch batch = OTLP__BATCH__INIT;
	Otlp__Scope scope = OTLP__SCOPE__INIT;
	struct attributes names = { 0 };
	struct packed whole = { 0 };

	scope.name = "gpu-top";
	scope.version = GPU_TOP_VERSION;
	scoped.scope = &scope;
	packed_add(items, &scoped.base);
	add_attribute(&names, "service.name", labels_get(common, "job"), 0);
	add_attribute(&names, "service.instance.id", labels_get(common, "instance"), 0);
	resource.attributes = names.list;
	resource.n_attributes = names.count;
	batch.resource = &resource;
	batch.scoped = bytes_of(items);
	request.batch = &batch;
	packed_add(&whole, &request.base);
	packed_flush(&whole, out);
	items->failed |= packed_free(&whole) < 0;
}

/* The wall clock may have been set back since the start. */
static u64 start_unix_ns(const struct encoder *encoder)
{
	return (encoder->start_unix_ms < encoder->unix_ms ? encoder->start_unix_ms :
							    encoder->unix_ms) *
	       NS_PER_MS;
}

static void add_histogram(struct encoder *encoder, const struct histogram *histogram,
			  struct attributes *attributes)
{
	Otlp__Histogram point = OTLP__HISTOGRAM__INIT;
	Otlp__Buckets buckets = OTLP__BUCKETS__INIT;
	uint64_t counts[BUCKET_COUNT];

	for (int i = 0; i < histogram->length; i++)
		counts[i] = histogram->counts[i];
	/* OTLP numbers a bucket by its lower bound, and we by its upper one. */
	buckets.offset = histogram->first - 1;
	buckets.counts = counts;
	buckets.n_counts = (size_t)histogram->length;
	point.positive = &buckets;
	point.scale = SCALE;
	point.count = histogram->count;
	point.sum = (double)histogram->sum_ns / NS_PER_S;
	point.has_max = histogram->count > 0;
	point.max = (double)histogram->max_ns / NS_PER_S;
	point.attributes = attributes->list;
	point.n_attributes = attributes->count;
	point.start_unix_ns = start_unix_ns(encoder);
	point.unix_ns = encoder->unix_ms * NS_PER_MS;
	point.has_flags = encoder->ended;
	point.flags = NO_RECORDED_VALUE;
	add_point(encoder, &point.base);
}

static void add_sample(struct encoder *encoder, struct sample *sample)
{
	Otlp__Number point = OTLP__NUMBER__INIT;
	struct attributes attributes;

	list_labels(&attributes, sample->labels, sample->label_count);
	if (sample->histogram) {
		add_histogram(encoder, sample->histogram, &attributes);
		return;
	}
	point.value = sample->value;
	point.attributes = attributes.list;
	point.n_attributes = attributes.count;
	point.has_start_unix_ns = encoder->kind != KIND_GAUGE;
	point.start_unix_ns = start_unix_ns(encoder);
	point.unix_ns = encoder->unix_ms * NS_PER_MS;
	point.has_flags = encoder->ended;
	point.flags = NO_RECORDED_VALUE;
	add_point(encoder, &point.base);
}

/* Only a unit that the name has already, since Prometheus would add any other to it. */
static const char *unit_of(const char *name)
{
	static const struct label units[] = {
		{ "_seconds", "s" }, { "_bytes", "By" }, { "_hertz", "Hz" }, { "_celsius", "Cel" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strstr(name, units[i].key))
			return units[i].value;
	return "";
}

static void end_family(struct encoder *encoder)
{
	Otlp__Points points = OTLP__POINTS__INIT;
	Otlp__Metric metric = OTLP__METRIC__INIT;

	points.has_temporality = encoder->kind != KIND_GAUGE;
	points.temporality = CUMULATIVE;
	points.has_monotonic = points.monotonic = encoder->kind == KIND_COUNTER;
	packed_add(&encoder->family, &points.base);
	metric.name = encoder->name;
	metric.description = (char *)encoder->help;
	metric.unit = (char *)unit_of(encoder->name);
	metric.has_gauge = encoder->kind == KIND_GAUGE;
	metric.has_sum = encoder->kind == KIND_COUNTER;
	metric.has_exponential_histogram = encoder->kind == KIND_HISTOGRAM;
	metric.gauge = metric.sum = metric.exponential_histogram = bytes_of(&encoder->family);
	add_item(&encoder->whole, &metric.base);
	encoder->family.length = 0;
}

static void finish(struct encoder *encoder)
{
	write_request(encoder->out, encoder->common, &encoder->whole);
}

const struct encoder_format encoder_otlp = { NULL, add_sample, end_family, finish,
					     .whole_histograms = true };

int otlp_write_event(FILE *out, const struct labels *common, const struct otlp_event *event)
{
	Otlp__Value body = OTLP__VALUE__INIT;
	Otlp__Log log = OTLP__LOG__INIT;
	struct attributes attributes;
	struct packed items = { 0 };
	const char *key;
	json_t *value;

	list_labels(&attributes, common->items, common->count);
	json_object_foreach(event->fields, key, value)
		if (!labels_get(common, key) && (json_is_string(value) || json_is_number(value)))
			add_attribute(&attributes, key, json_string_value(value),
				      json_number_value(value));
	body.text = (char *)event->text;
	log.body = &body;
	log.event_name = (char *)event->name;
	log.unix_ns = log.observed_unix_ns = event->unix_ns;
	log.severity = SEVERITY_WARN;
	log.severity_text = "WARN";
	log.attributes = attributes.list;
	log.n_attributes = attributes.count;
	add_item(&items, &log.base);
	write_request(out, common, &items);
	return packed_free(&items);
}

bool otlp_read_reply(bool accepted, const void *body, size_t length, char *words, size_t size)
{
	Otlp__Status *status = accepted ? NULL : otlp__status__unpack(NULL, length, body);
	Otlp__Reply *reply = accepted ? otlp__reply__unpack(NULL, length, body) : NULL;
	const Otlp__Partial *partial = reply ? reply->partial : NULL;
	const char *text = status ? status->text : partial ? partial->text : NULL;
	bool in_part = partial && partial->rejected > 0;

	if (text)
		text_copy(words, size, text);
	otlp__status__free_unpacked(status, NULL);
	otlp__reply__free_unpacked(reply, NULL);
	return in_part;
}
