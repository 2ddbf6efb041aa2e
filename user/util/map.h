/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* A hash table from a number other than 0 to a value of a fixed size. */
#pragma once

#include "model/types.h"

/* Start from { .value_size = ... }. */
struct map {
	size_t value_size;
	size_t count;
	size_t capacity;
	u64 *keys;
	char *values;
};

/* Values move with every put and delete. */
void *map_find(const struct map *map, u64 key);

/* Finds a value or adds a zeroed one. NULL when memory runs out. */
void *map_put(struct map *map, u64 key);
/* The same, but it adds none to a map that has `most`. */
void *map_put_within(struct map *map, u64 key, size_t most);
void map_delete(struct map *map, u64 key);
void map_clear(struct map *map);

/* The value behind `last`, or the first for NULL, in no order. NULL at the end. */
void *map_next(const struct map *map, const void *last);
u64 map_key_of(const struct map *map, const void *value);

/* Nothing may be put or deleted meanwhile. */
#define map_for_each(type, value, map) \
	for (type *value = map_next(map, NULL); value; value = map_next(map, value))
