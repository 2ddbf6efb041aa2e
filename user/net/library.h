/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0 */
/* Loads a shared library when it is first needed, so that no other command pays for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct library_function {
	const char *name;
	void *pointer;	      /* to the pointer that gets its address */
	void (*linked)(void); /* the function itself, in a static build */
};

#ifdef GPU_TOP_STATIC
#define LIBRARY_LINKED_IN true
#define LIBRARY_FUNCTION(table, name)                        \
	{                                                    \
#name, &(table).name, (void (*)(void))(name) \
	}
#else
#define LIBRARY_LINKED_IN false
#define LIBRARY_FUNCTION(table, name) \
	{                             \
#name, &(table).name  \
	}
#endif

/* Declares a pointer to a function, under its own name, in a table of them. */
#define LIBRARY_MEMBER(name) __typeof__(name) *name;

/* A failure is reported as a lack of Debian's `package`, which `purpose` needs. */
int library_load(const char *file, const struct library_function *functions, size_t count,
		 const char *purpose, const char *package);
