/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Reads the binary pages of every CPU's buffer, and merges their records in time order. */
#pragma once

#include "feeds/tracefs/buffer.h"

struct tracefs_pages;

struct page_record {
	const void *bytes; /* they last until the next call */
	size_t size;
	u64 time_ns;	 /* on the buffer's clock */
	u64 lost_before; /* how many events went missing right before it */
};

int tracefs_pages_open(struct tracefs_buffer *buffer, struct tracefs_pages **pages);

/* Takes NULL too. */
void tracefs_pages_close(struct tracefs_pages *pages);

/* Looks at the empty buffers again. Read the clock for `until_ns` before this, not after. */
void tracefs_pages_refresh(struct tracefs_pages *pages);

/* The earliest record that is not later than `until_ns`. */
bool tracefs_pages_next(struct tracefs_pages *pages, u64 until_ns, struct page_record *record);

/* Whether events have been lost since the last record. */
bool tracefs_pages_loss_pending(const struct tracefs_pages *pages);
