/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Which GPU an event is about, where it names a device and may fire for any device at all. */
#pragma once

#include "model/event.h"
#include "model/store.h"

/* Only user space adds to it: see drivers/common/devices.h. */
struct devices {
	u64 name_hashes[MAX_GPUS]; /* 0 is a free place */
	u8 gpus[MAX_GPUS];
	u32 count;
	u32 recorded; /* no kernel lists the GPUs, so they are known by their names */
};

#define DEVICE_NONE MAX_GPUS

/* Of a zero-padded string of an event. Never 0. */
MODEL_FN u64 string_hash(const char text[EVENT_STRING_SIZE])
{
	u64 words[EVENT_STRING_SIZE / 8], hash = 0;

	__builtin_memcpy(words, __builtin_assume_aligned(text, 8), sizeof(words));
	for (u32 i = 0; i < ARRAY_SIZE(words); i++)
		hash = (hash ^ hash >> 31 ^ words[i]) * 0xbf58476d1ce4e5b9ULL;
	return hash | 1;
}

/* The device's place in the list, or DEVICE_NONE. */
MODEL_FN u32 device_find(const struct devices *devices, const char name[EVENT_STRING_SIZE])
{
	u64 hash = string_hash(name);
	u32 place = 0;

	while (place < MAX_GPUS && devices->name_hashes[place] != hash)
		place++;
	return blurred(place, hash);
}

MODEL_FN u32 device_gpu(const struct devices *devices, u32 place)
{
	return devices->gpus[bounded(place, MAX_GPUS)];
}
