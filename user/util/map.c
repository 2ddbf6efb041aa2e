// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/map.h"

#include <stdlib.h>
#include <string.h>

static size_t home(const struct map *map, u64 key)
{
	return (size_t)(key * HASH_FACTOR >> 40) & (map->capacity - 1);
}

/* Where the key is, or where it would go. */
static size_t locate(const struct map *map, u64 key)
{
	size_t at = home(map, key);

	while (map->keys[at] && map->keys[at] != key)
		at = (at + 1) & (map->capacity - 1);
	return at;
}

static void *value_at(const struct map *map, size_t at)
{
	return map->values + at * map->value_size;
}

void *map_find(const struct map *map, u64 key)
{
	size_t at;

	if (!map->count)
		return NULL;
	at = locate(map, key);
	return map->keys[at] ? value_at(map, at) : NULL;
}

static size_t place_of(const struct map *map, const void *value)
{
	return (size_t)((const char *)value - map->values) / map->value_size;
}

void *map_next(const struct map *map, const void *last)
{
	for (size_t at = last ? place_of(map, last) + 1 : 0; at < map->capacity; at++)
		if (map->keys[at])
			return value_at(map, at);
	return NULL;
}

u64 map_key_of(const struct map *map, const void *value)
{
	return map->keys[place_of(map, value)];
}

static void move_entry(struct map *into, size_t to, const struct map *from, size_t at)
{
	into->keys[to] = from->keys[at];
	memcpy(value_at(into, to), value_at(from, at), from->value_size);
}

static bool grow(struct map *map)
{
	struct map grown = { map->value_size, map->count, map->capacity ? 2 * map->capacity : 64 };

	grown.keys = calloc(grown.capacity, sizeof(u64));
	grown.values = calloc(grown.capacity, grown.value_size);
	if (!grown.keys || !grown.values) {
		map_clear(&grown);
		return false;
	}
	for (size_t at = 0; at < map->capacity; at++)
		if (map->keys[at])
			move_entry(&grown, locate(&grown, map->keys[at]), map, at);
	free(map->keys);
	free(map->values);
	map->keys = grown.keys;
	map->values = grown.values;
	map->capacity = grown.capacity;
	return true;
}

void *map_put(struct map *map, u64 key)
{
	size_t at;

	if (2 * map->count >= map->capacity && !grow(map))
		return NULL;
	at = locate(map, key);
	if (!map->keys[at]) {
		map->keys[at] = key;
		map->count++;
		memset(value_at(map, at), 0, map->value_size);
	}
	return value_at(map, at);
}

void *map_put_within(struct map *map, u64 key, size_t most)
{
	return map->count < most ? map_put(map, key) : map_find(map, key);
}

void map_delete(struct map *map, u64 key)
{
	size_t mask = map->capacity - 1, hole;

	if (!map_find(map, key))
		return;
	hole = locate(map, key);
	/* Entries that were pushed past the hole move back, so that a search still finds them. */
	for (size_t at = (hole + 1) & mask; map->keys[at]; at = (at + 1) & mask) {
		if (((at - home(map, map->keys[at])) & mask) < ((at - hole) & mask))
			continue;
		move_entry(map, hole, map, at);
		hole = at;
	}
	map->keys[hole] = 0;
	map->count--;
}

void map_clear(struct map *map)
{
	free(map->keys);
	free(map->values);
	*map = (struct map){ .value_size = map->value_size };
}
