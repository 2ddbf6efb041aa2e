/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Registers what series are about, at run time: names, GPUs, engines and displays. */
#pragma once

#include "model/tables.h"

/*
 * The number of a name, or 0 when the table is full. `text` is NAME_SIZE bytes, zero-padded. This
 * is a hash lookup: number a driver's constant names once, in its set-up.
 */
MODEL_FN u32 name_number(struct model *m, const char *text)
{
	u64 words[NAME_SIZE / 8], hash = 0;
	struct name *name;
	u32 number;

	__builtin_memcpy(words, text, NAME_SIZE);
	for (u32 i = 0; i < ARRAY_SIZE(words); i++) {
		hash = (hash ^ words[i]) * HASH_FACTOR;
		hash ^= hash >> 29;
	}
	number = table_claim(m, TABLE_NAMES, entry_key(TABLE_NAMES, hash));
	name = &side_store(m)->names[bounded(number, MAX_NAMES)];
	if (!name->text[0])
		__builtin_memcpy(name->text, words, NAME_SIZE);
	return number;
}

/* Drivers that give a GPU the same name share it. 0, GPU_DEFAULT, when the table is full. */
MODEL_FN u32 gpu_number(struct model *m, u32 name)
{
	return table_claim(m, TABLE_GPUS, entry_key(TABLE_GPUS, name));
}

MODEL_FN struct engine *engine_at(struct model *m, u32 engine)
{
	return in_register(&STORE_TABLE(m, engines)[bounded(engine, MAX_ENGINES)]);
}

#define ENGINE_NAME(engine) ((u32)(KEY_IDENTITY((engine)->key) & 0xffff))
#define ENGINE_GPU(engine) ((u32)(KEY_IDENTITY((engine)->key) >> 16))

MODEL_FN u64 engine_key(u32 gpu, u32 name)
{
	return entry_key(TABLE_ENGINES, TWO_NAMES(name, gpu));
}

/* 0 when the table is full: count an anomaly and leave the event out. */
MODEL_FN u32 engine_number(struct model *m, u32 gpu, u32 name, u32 flags)
{
	u32 engine = table_claim(m, TABLE_ENGINES, engine_key(gpu, name));

	engine_at(m, engine)->flags = flags;
	return engine;
}

/* `card` is a name's number, or 0 where the card is not known. 0 when the table is full. */
MODEL_FN u32 display_number(struct model *m, u32 card, u32 crtc)
{
	return table_claim(m, TABLE_DISPLAYS, entry_key(TABLE_DISPLAYS, TWO_NAMES(card, crtc)));
}
