/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Keeps a process that runs for months down to the memory that it is using. */
#pragma once

/* Call it when a piece of work is done. */
void memory_give_back(void);
