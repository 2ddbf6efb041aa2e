/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Snappy's block format. The library brings the C++ runtime with it, so it is loaded at need. */
#pragma once

#include <stddef.h>

/* Before the others. Reports its own failure. */
int snappy_load(void);

size_t snappy_room_for(size_t length);

/* `room` is from snappy_room_for(). Returns the packed length. */
size_t snappy_pack(const void *bytes, size_t length, char *out, size_t room);
