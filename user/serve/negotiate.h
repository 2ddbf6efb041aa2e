/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What a client accepts, by its headers. Each may be NULL. */
#pragma once

#include <stdbool.h>

bool negotiate_protobuf(const char *accept);
bool negotiate_names(const char *accept, const char *media_type);
bool negotiate_gzip(const char *accept_encoding);
