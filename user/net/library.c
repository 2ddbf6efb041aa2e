// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "net/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "util/log.h"

int library_load(const char *file, const struct library_function *functions, size_t count,
		 const char *purpose, const char *package)
{
#ifdef GPU_TOP_STATIC
	for (size_t i = 0; i < count; i++)
		memcpy(functions[i].pointer, &functions[i].linked, sizeof(functions[i].linked));
	return 0;
#else
	void *library = dlopen(file, RTLD_NOW), *address = library;

	for (size_t i = 0; address && i < count; i++) {
		address = dlsym(library, functions[i].name);
		memcpy(functions[i].pointer, &address, sizeof(address));
	}
	if (address)
		return 0;
	return log_error(-ENOENT, "%s needs a library: %s; install it (on Debian, %s)", purpose,
			 dlerror(), package);
#endif
}
