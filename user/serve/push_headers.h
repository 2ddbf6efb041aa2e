/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* The file of --push-headers. */
#pragma once

#include <event2/http.h>
#include <event2/keyvalq_struct.h>

#define PUSH_HEADERS_MAX_BYTES 16384

/*
 * Fills `headers`, which the caller clears, on failure too. The file, which may be NULL, has lines
 * of "Name: value". A fault is reported by its line number alone, since the line may be a secret.
 */
int push_headers_read(const char *path, struct evkeyvalq *headers);
