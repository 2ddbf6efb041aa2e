// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

static void make_path(char *out, size_t size, const char *format, va_list arguments)
{
	const char *root = secure_getenv("GPU_TOP_ROOT");
	size_t length;

	text_copy(out, size, root ? root : "");
	length = strlen(out);
	vsnprintf(out + length, size - length, format, arguments);
}

#define MAKE_PATH(out, size, format)                     \
	do {                                             \
		va_list arguments;                       \
		va_start(arguments, format);             \
		make_path(out, size, format, arguments); \
		va_end(arguments);                       \
	} while (0)

char *files_path(char *out, size_t size, const char *format, ...)
{
	MAKE_PATH(out, size, format);
	return out;
}

bool files_exist(const char *format, ...)
{
	char path[PATH_MAX];

	MAKE_PATH(path, sizeof(path), format);
	/* access() would ask for the real user, without our capabilities. */
	return !faccessat(AT_FDCWD, path, F_OK, AT_EACCESS);
}

ssize_t files_read(char *out, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	ssize_t got = 0;
	size_t length = 0;
	int fd;

	MAKE_PATH(path, sizeof(path), format);
	out[0] = '\0';
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	while (length < size - 1 && (got = read(fd, out + length, size - 1 - length)) > 0)
		length += (size_t)got;
	if (got < 0)
		got = -errno;
	close(fd);
	if (length && out[length - 1] == '\n')
		length--;
	out[length] = '\0';
	return got < 0 ? got : (ssize_t)length;
}

int files_link_name(char *out, size_t size, const char *format, ...)
{
	char path[PATH_MAX], target[PATH_MAX];
	const char *slash;
	ssize_t length;

	MAKE_PATH(path, sizeof(path), format);
	out[0] = '\0';
	length = readlink(path, target, sizeof(target) - 1);
	if (length < 0)
		return -errno;
	target[length] = '\0';
	slash = strrchr(target, '/');
	text_copy(out, size, slash ? slash + 1 : target);
	return 0;
}

static int each_in(const char *path, int (*visit)(void *context, const char *name), void *context)
{
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, versionsort), result = 0;

	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++) {
		if (!result && entries[i]->d_name[0] != '.')
			result = visit(context, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return result;
}

int files_each(int (*visit)(void *context, const char *name), void *context, const char *format,
	       ...)
{
	char path[PATH_MAX];

	MAKE_PATH(path, sizeof(path), format);
	return each_in(path, visit, context);
}

static int match(void *pattern, const char *name)
{
	return !fnmatch(pattern, name, 0);
}

bool files_match(const char *pattern, const char *format, ...)
{
	char path[PATH_MAX];

	MAKE_PATH(path, sizeof(path), format);
	return each_in(path, match, (void *)pattern) > 0;
}
