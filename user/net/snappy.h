/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Snappy's block format. The library brings the C++ runtime with it, so it is loaded at need. */
#pragma once

struct evbuffer;

/* Before the other. Reports its own failure. */
int snappy_load(void);

/* A new buffer, or NULL when memory runs out. */
struct evbuffer *snappy_pack(struct evbuffer *plain);
