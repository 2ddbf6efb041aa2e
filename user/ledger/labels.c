// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* Spells out the numbers in a series key as labels. */
#include <string.h>

#include "ledger/state.h"
#include "model/places.h"
#include "util/text.h"
#include "util/units.h"

struct speller {
	const struct store *store;
	struct labels *labels;
	struct label_text *text;
	unsigned int numbers;
	unsigned int names;
};

static void spell_number(struct speller *speller, const char *key, u64 number)
{
	char *text = speller->text->number[speller->numbers++];

	units_put_decimal(text, (double)number, 0);
	labels_set(speller->labels, key, text);
}

static void spell_name(struct speller *speller, const char *key, u32 name)
{
	char *text = speller->text->name[speller->names++];

	text_to_utf8(text, sizeof(speller->text->name[0]),
		     speller->store->names[name % MAX_NAMES].text, NAME_SIZE);
	labels_set(speller->labels, key, name && *text ? text : "other");
}

static void spell_gpu(struct speller *speller, u32 gpu)
{
	u64 key = speller->store->gpus[gpu_meant(gpu) % MAX_GPUS].key;

	if (key)
		spell_name(speller, "gpu", (u32)KEY_IDENTITY(key));
	else
		labels_set(speller->labels, "gpu", "gpu0");
}

static void spell_place(struct speller *speller, enum metric_place kind, u32 place)
{
	const struct engine *engine = &speller->store->engines[place % MAX_ENGINES];
	u64 display = KEY_IDENTITY(speller->store->displays[place % MAX_DISPLAYS].key);

	if (kind == PLACE_GPU) {
		spell_gpu(speller, place);
	} else if (kind == PLACE_ENGINE) {
		spell_gpu(speller, ENGINE_GPU(engine));
		spell_name(speller, "engine", ENGINE_NAME(engine));
	} else if (kind == PLACE_DISPLAY) {
		spell_number(speller, "crtc", display >> 16);
		if (display & 0xffff)
			spell_name(speller, "card", display & 0xffff);
	}
}

static void spell_process(struct speller *speller, const struct tracked_process *tracked)
{
	const struct identity *identity = tracked ? &tracked->identity : NULL;

	if (!tracked || tracked->number < PROCESS_FIRST) {
		labels_set(speller->labels, "pid",
			   tracked && tracked->number == PROCESS_OTHER ? "other" : "unknown");
		return;
	}
	spell_number(speller, "pid", tracked->pid);
	if (tracked->pid_generation)
		spell_number(speller, "pid_generation", tracked->pid_generation);
	if (identity->uid != UID_NONE)
		spell_number(speller, "uid", identity->uid);
	if (identity->comm[0])
		labels_set(speller->labels, "comm", identity->comm);
	if (identity->app[0])
		labels_set(speller->labels, "app", identity->app);
	labels_set(speller->labels, "cgroup", identity->cgroup);
}

static void spell_detail(struct speller *speller, const char *keys, u32 detail)
{
	int bits = strchr(keys, ',') == strrchr(keys, ',') ? 16 : 10;
	u32 mask = (1U << bits) - 1;

	if (*keys == '#') {
		spell_number(speller, keys + 1, detail * (strcmp(keys, "#hertz") ? 1ULL : 1000ULL));
		return;
	}
	for (int i = 0; *keys && i < 3; i++, detail >>= bits) {
		size_t length = strcspn(keys, ",");
		char *key = speller->text->key[i];

		text_copy(key, length + 1, keys);
		if (detail & mask || !i)
			spell_name(speller, key, detail & mask);
		keys += length + !!keys[length];
	}
}

void tracked_labels(const struct ledger *ledger, const struct tracked_process *tracked, u64 key,
		    struct labels *labels, struct label_text *text)
{
	const struct metric *metric = &metrics[KEY_METRIC(key)];
	struct speller speller = { ledger->store, labels, text };

	labels->count = 0;
	spell_place(&speller, metric->place, KEY_PLACE(key));
	if (metric->id == METRIC_UID_BUSY)
		labels_set(labels, "app", task_names_user(ledger->options.names, KEY_DETAIL(key)));
	if (metric->per_process ||
	    (metric_may_be_split(metric->id) && tracked && tracked->number != PROCESS_NONE))
		spell_process(&speller, tracked);
	if (metric->id != METRIC_LATE_FRAMES || KEY_DETAIL(key))
		spell_detail(&speller, metric->detail, KEY_DETAIL(key));
}

void ledger_labels(struct ledger *ledger, u64 key, struct labels *labels, struct label_text *text)
{
	tracked_labels(ledger, tracked_of_key(ledger, key), key, labels, text);
}
