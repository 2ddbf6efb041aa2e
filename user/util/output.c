// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/types.h"
#include "util/log.h"

/* No command names more files to read. */
#define MAX_PROTECTED 8

static struct stat protected[MAX_PROTECTED];
static unsigned int protected_count;

/* The temporary file that a fatal signal would leave behind. */
static const char *volatile unfinished;

bool output_is_named(const char *path)
{
	return path && strcmp(path, "-") != 0;
}

void output_protect(const char *path)
{
	struct stat *status = &protected[protected_count % MAX_PROTECTED];

	if (!(strcmp(path, "-") ? stat(path, status) : fstat(STDIN_FILENO, status)))
		protected_count++;
}

static int refuse_input(const char *path)
{
	struct stat status;

	if ((path ? stat(path, &status) : fstat(STDOUT_FILENO, &status)) ||
	    !S_ISREG(status.st_mode))
		return 0;
	for (unsigned int i = 0; i < protected_count && i < MAX_PROTECTED; i++)
		if (protected[i].st_dev == status.st_dev && protected[i].st_ino == status.st_ino)
			return log_error(
				-EINVAL,
				"%s is a file that this command reads, and writing would destroy it; write to another file",
				path ?: "standard output");
	return 0;
}

static void remove_and_die(int number)
{
	if (unfinished)
		unlink(unfinished);
	raise(number);
}

/* A command that catches these signals ends in good order by itself. */
static void remove_at_signal(const char *temporary)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct sigaction action = { .sa_handler = remove_and_die, .sa_flags = SA_RESETHAND },
			 before;

	unfinished = temporary;
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &before) && before.sa_handler == SIG_DFL)
			sigaction(fatal[i], &action, NULL);
}

static int output_failed(const struct output *output, int error)
{
	const char *remedy = "check the path and its permissions";

	if (error == EPIPE)
		return -EPIPE;
	if (error == ENOSPC || error == EDQUOT || error == EFBIG)
		remedy = "free some space, or write elsewhere";
	else if (error == ENOENT)
		remedy = "create its folder first";
	/* -ENODEV would read as "nothing to observe". */
	return log_error(error == ENODEV ? -EIO : -error, "cannot write %s: %s; %s",
			 output->path ? output->path : "to standard output", strerror(error),
			 remedy);
}

int output_open_stream(struct output *output, const char *path)
{
	static char buffer[65536];
	bool is_named = output_is_named(path);

	*output = (struct output){ .file = stdout };
	if (refuse_input(is_named ? path : NULL))
		return -EINVAL;
	if (is_named) {
		output->path = path;
		output->file = fopen(path, "we");
	}
	if (!output->file)
		return output_failed(output, errno);
	/* An interval then goes out in one write, and a kill does not cut it. */
	if (!is_named)
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	return 0;
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

int output_open(struct output *output, const char *path)
{
	struct stat before;
	bool exists = path && !stat(path, &before);
	int fd, error;

	/* A device or a pipe cannot be replaced by renaming. */
	if (!output_is_named(path) || (exists && !S_ISREG(before.st_mode)))
		return output_open_stream(output, path);
	*output = (struct output){ .path = path };
	if (refuse_input(path))
		return -EINVAL;
	output->target = exists ? realpath(path, NULL) : strdup(path);
	if (!output->target || asprintf(&output->temporary, "%s.XXXXXX", output->target) < 0) {
		output->temporary = NULL;
		goto failed;
	}
	remove_at_signal(output->temporary);
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd < 0) {
		output->temporary[0] = '\0';
		goto failed;
	}
	fchmod(fd, exists ? before.st_mode & 0777 : default_mode());
	output->file = fdopen(fd, "w");
	if (output->file)
		return 0;
	close(fd);
failed:
	error = output_failed(output, errno);
	output_abandon(output);
	return error;
}

int output_flush(struct output *output)
{
	if (!fflush(output->file) && !ferror(output->file))
		return 0;
	return output_failed(output, errno ? errno : EIO);
}

int output_finish(struct output *output)
{
	int error = output_flush(output);

	if (!error && output->temporary) {
		if (fsync(fileno(output->file)) || rename(output->temporary, output->target))
			error = output_failed(output, errno);
		else
			output->temporary[0] = '\0';
	}
	output_abandon(output);
	return error;
}

void output_abandon(struct output *output)
{
	if (output->file && output->file != stdout)
		fclose(output->file);
	if (output->temporary && output->temporary[0])
		unlink(output->temporary);
	if (unfinished == output->temporary)
		unfinished = NULL;
	free(output->temporary);
	free(output->target);
	*output = (struct output){ 0 };
}
