/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* What a phone's Perfetto is asked for: all that any driver could use. It skips what it may not give. */
#pragma once

/* A line of octal escapes, for printf. The caller frees it. NULL when memory runs out. */
char *phone_config_escaped(void);
