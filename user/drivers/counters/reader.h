/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Samples of one GPU's counters, through whichever interface its driver has. */
#pragma once

#include "drivers/counters/families.h"
#include "kernel/kernel.h"

enum sample_flag {
	SAMPLE_STRETCHED = 1 << 0, /* the ring was full; no count is lost */
	SAMPLE_FAILED = 1 << 1,
	SAMPLE_SATURATED = 1 << 2, /* a count is too low */
};

/* What was counted since the sample before. A reader gives CLOCK_MONOTONIC_RAW. */
struct sample {
	u64 start_ns; /* a reader leaves it out */
	u64 end_ns;
	u64 flags;
	u64 counts[HW_COUNTERS]; /* summed over the blocks, and not scaled */
};

struct reader;

struct reader_ops {
	const char *name;
	bool narrow;	/* its counts have 32 bits, and last a few seconds */
	bool has_timer; /* the driver keeps a period by itself */
	/* Has a sample taken now. */
	int (*request)(struct reader *reader);
	/* The same as the last of a reader with a period. */
	int (*request_last)(struct reader *reader);
	/* Adds the oldest waiting sample to one of zeros. Returns 1, 0 for none, or an error. */
	int (*next)(struct reader *reader, struct sample *sample);
};

struct reader {
	const struct reader_ops *ops; /* NULL while it is closed */
	int fd;
	u8 *memory; /* mapped */
	size_t memory_size;
	u32 capacity;  /* of the ring, in samples */
	u32 item_size; /* of kinstr_prfcnt's metadata, or of a dump */
	bool grouped;  /* a dump has the layout of the T600, T620 and T720 */
	u64 dumped_ns; /* Panfrost: when the sample that waits was taken, or 0 */
	bool holds_awake;
	bool flushes_caches; /* perhaps, at each sample */

	u64 gpu_id;
	u64 core_mask;
	u32 slices;
	u32 l2_features;
	bool csf;
	const char *model;
	const struct family *family;

	/* The family's counters, by block. */
	u8 pick_counts[BLOCK_TYPES];
	struct pick {
		u8 index;
		u8 counter;
	} picks[BLOCK_TYPES][HW_COUNTERS];
};

/*
 * Each fills a reader of zeros and starts counting: with a period, or else on request. An error
 * is explained in `why`, and leaves the reader for reader_close().
 */
int kbase_reader_open(struct reader *reader, const struct kernel_gpu *gpu, u32 period_ns,
		      struct source *why);
int panfrost_reader_open(struct reader *reader, const struct kernel_gpu *gpu, u32 period_ns,
			 struct source *why);

void reader_close(struct reader *reader);

static inline u32 reader_bytes_per_beat(const struct reader *reader)
{
	return (1U << (reader->l2_features >> 24 & 0xf)) / 8;
}

/* Fills in the counters that are multiples of others. */
void reader_scale(const struct reader *reader, u64 counts[HW_COUNTERS]);

/* The rest is for the interfaces. Each call returns a negative errno for an error. */
int reader_call(int fd, unsigned long request, const void *argument);
int reader_open_device(const char *node, struct source *why);
int reader_map(struct reader *reader, size_t size);

/* Finds the family, once the GPU's properties are filled in. */
int reader_identify(struct reader *reader, const struct kernel_gpu *gpu, struct source *why);

/* A dump has blocks of 64 counts of 32 bits. How long it must be, and its sum. */
size_t reader_dump_size(const struct reader *reader);
void reader_add_dump(const struct reader *reader, const u32 *dump, struct sample *sample);

/* kbase's two interfaces, on its open device. `legacy`: it takes only the calls of version 10. */
int kinstr_open(struct reader *reader, int device, u32 period_ns);
int vinstr_open(struct reader *reader, int device, u32 period_ns, bool legacy);

/* The first word of such a call's argument takes its number, and gives its result. */
int kbase_legacy_call(int device, u32 number, u32 *argument, size_t size);
