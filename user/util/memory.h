/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Keeps a process that runs for months down to the memory that it is using. */
#pragma once

/* Lets go of the code that has run so far. What runs again comes back. */
void memory_unmap_code(void);

/* Call it when a piece of work is done. */
void memory_give_back(void);
