// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/log.h"

#define UNFINISHED ".gpu-top-unfinished"
/* The network process of an agent that was killed goes on for two seconds. */
#define LOCK_TRIES 50
#define LOCK_PAUSE_US 100000

static int enter(int parent, const char *path, mode_t mode, int flags)
{
	int fd;

	if (mkdirat(parent, path, mode) && errno != EEXIST)
		return -errno;
	fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
	return fd < 0 ? -errno : fd;
}

int folder_open(const char *flag, const char *path, const char *inner)
{
	int fd = enter(AT_FDCWD, path, 0755, 0);

	if (fd >= 0 && inner) {
		int outer = fd;

		fd = enter(outer, inner, 0700, O_NOFOLLOW);
		close(outer);
	}
	if (fd < 0)
		return log_error(-EINVAL, "%s %s: %s; %s", flag, path, strerror(-fd),
				 fd == -ENOENT ? "create the folder above it first" :
						 "name a folder that gpu-top may write to");
	for (int tries = 0; flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; tries++) {
		if (tries == LOCK_TRIES) {
			close(fd);
			return log_error(
				-EBUSY,
				"%s %s: another gpu-top uses it; give each a folder of its own",
				flag, path);
		}
		usleep(LOCK_PAUSE_US);
	}
	unlinkat(fd, UNFINISHED, 0);
	return fd;
}

void folder_each(int folder, void (*visit)(void *context, const char *name, u64 bytes),
		 void *context)
{
	struct dirent **entries;
	int count = scandirat(folder, ".", &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		struct stat status;

		if (!fstatat(folder, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode))
			visit(context, entries[i]->d_name, (u64)status.st_size);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

static FILE *open_stream(int folder, const char *name, int flags)
{
	/* A spool's folder keeps others out, and may get another owner. */
	int fd = openat(folder, name, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
	FILE *file = fd < 0 ? NULL : fdopen(fd, flags == O_RDONLY ? "r" : "w");

	if (!file && fd >= 0)
		close(fd);
	return file;
}

int folder_write(int folder, const char *name, const void *head, size_t head_length,
		 const void *body, size_t body_length)
{
	FILE *file;
	int error = 0;

	unlinkat(folder, UNFINISHED, 0);
	file = open_stream(folder, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL);
	if (!file)
		return -errno;
	fwrite(head, 1, head_length, file);
	fwrite(body, 1, body_length, file);
	if (fflush(file) || ferror(file) || fsync(fileno(file)) ||
	    renameat(folder, UNFINISHED, folder, name))
		error = errno ? -errno : -EIO;
	fclose(file);
	if (error)
		unlinkat(folder, UNFINISHED, 0);
	else
		fsync(folder);
	return error;
}

FILE *folder_read(int folder, const char *name)
{
	return open_stream(folder, name, O_RDONLY);
}
