/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* How long a server asks its client to stay away. */
#pragma once

/*
 * From the headers Retry-After and Date, either of which may be NULL. A date counts from the
 * server's own, since a device's clock may be far off. 0 if it asks nothing that makes sense.
 */
double retry_after_seconds(const char *retry_after, const char *date);
