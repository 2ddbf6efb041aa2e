/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Compresses an HTTP body. */
#pragma once

struct evbuffer;

/* A new buffer, or NULL when memory runs out. `plain` stays as it is. */
struct evbuffer *gzip_pack(struct evbuffer *plain);
