// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "drivers/fdinfo/usage.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

/* From worst to best: a kernel may print several, each once for each region of memory. */
enum memory_key {
	MEMORY_LEGACY,
	MEMORY_TOTAL,
	MEMORY_RESIDENT,
	MEMORY_KEYS
};

struct memory_sums {
	u64 bytes[MEMORY_KEYS];
	bool seen[MEMORY_KEYS];
	u64 purgeable_bytes; /* a cache of the client's, which the kernel may take back */
	u64 internal_bytes;  /* what Panthor holds for the client, outside any buffer handle */
};

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static u64 read_bytes(const char *value)
{
	char *unit;
	u64 number = strtoull(value, &unit, 10);

	unit += strspn(unit, " ");
	if (after(unit, "KiB") || after(unit, "kB"))
		return number << 10;
	return after(unit, "MiB") ? number << 20 : number;
}

static void read_memory(struct memory_sums *sums, const char *key, const char *value)
{
	static const char *const prefixes[MEMORY_KEYS] = { "drm-memory-", "drm-total-",
							   "drm-resident-" };

	if (!strcmp(key, "panthor-resident-memory"))
		sums->internal_bytes += read_bytes(value);
	if (after(key, "drm-purgeable-"))
		sums->purgeable_bytes += read_bytes(value);
	for (int i = 0; i < MEMORY_KEYS && !after(key, "drm-total-cycles-"); i++) {
		if (after(key, prefixes[i])) {
			sums->bytes[i] += read_bytes(value);
			sums->seen[i] = true;
		}
	}
}

static void read_engine(struct usage *usage, const char *name, const char *value)
{
	struct engine_usage *engine = &usage->engines[usage->engine_count];

	if (after(name, "capacity-") || usage->engine_count == USAGE_ENGINES)
		return;
	text_copy(engine->name, sizeof(engine->name), name);
	engine->busy_ns = strtoull(value, NULL, 10);
	usage->engine_count++;
}

bool usage_parse(char *text, struct usage *usage)
{
	struct memory_sums sums = { 0 };
	bool has_client = false;
	char *value;

	*usage = (struct usage){ 0 };
	while ((value = strsep(&text, "\n"))) {
		const char *key = strsep(&value, ":");

		if (!value)
			continue;
		value += strspn(value, " \t");
		if (!strcmp(key, "drm-driver")) {
			text_copy(usage->driver, sizeof(usage->driver), value);
		} else if (!strcmp(key, "drm-client-id")) {
			usage->client_id = strtoull(value, NULL, 10);
			has_client = true;
		} else if (after(key, "drm-engine-")) {
			read_engine(usage, after(key, "drm-engine-"), value);
		} else {
			read_memory(&sums, key, value);
		}
	}
	for (int i = 0; i < MEMORY_KEYS; i++) {
		if (sums.seen[i]) {
			usage->bytes = sums.bytes[i] + sums.internal_bytes;
			usage->has_bytes = true;
		}
	}
	usage->bytes -= sums.purgeable_bytes < usage->bytes ? sums.purgeable_bytes : usage->bytes;
	return has_client;
}

/*
 * Panthor multiplies its timer's ticks by 10^9 in 64 bits, so its count returns to 0 at 2^64 over
 * the timer's rate. At an unknown rate, the part before that is lost.
 */
u64 usage_gain_ns(u64 before_ns, u64 now_ns)
{
	static const u64 kilohertz[] = { 1000000, 100000, 62500, 54000, 50000, 38400,
					 26000,	  25000,  24000, 19200, 13000 };

	if (now_ns >= before_ns)
		return now_ns - before_ns;
	if (before_ns < 10 * NS_PER_S || now_ns > before_ns / 2)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(kilohertz); i++) {
		u64 limit_ns = ~0ULL / (kilohertz[i] * 1000);

		if (limit_ns >= before_ns && limit_ns - before_ns < 2 * NS_PER_S)
			return limit_ns - before_ns + now_ns;
	}
	return now_ns;
}
