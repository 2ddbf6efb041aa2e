// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The keeper collects old values from a pipe, and writes them back when the pipe closes. */
#include "feeds/tracefs/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <tracefs.h>
#include <unistd.h>

#define MAX_INHERITED_FD 1024

/* Smaller than PIPE_BUF, so it arrives whole. */
struct setting {
	char file[UNDO_FILE_SIZE];
	char value[32];
};

static void keep(struct tracefs_instance *global, int fd)
{
	struct setting *settings = NULL;
	size_t count = 0;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "tracefs-undo");
	for (int other = 0; other < MAX_INHERITED_FD; other++)
		if (other != fd)
			close(other);
	for (;; count++) {
		struct setting *more = realloc(settings, (count + 1) * sizeof(*settings));

		if (!more)
			break;
		settings = more;
		if (read(fd, &settings[count], sizeof(*settings)) != sizeof(*settings))
			break;
	}
	while (count--)
		tracefs_instance_file_write(global, settings[count].file, settings[count].value);
	free(settings);
}

int tracefs_undo_start(struct tracefs_undo *undo, struct tracefs_instance *global)
{
	int ends[2], error;
	pid_t keeper;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	keeper = fork();
	if (!keeper) {
		close(ends[1]);
		keep(global, ends[0]);
		_exit(0);
	}
	error = keeper < 0 ? -errno : 0;
	close(ends[0]);
	if (error)
		close(ends[1]);
	else
		*undo = (struct tracefs_undo){ keeper, ends[1] };
	return error;
}

/* A file reads "1", "0*", "local [global] counter" or "7 (expanded: 1408)". */
static const char *find_value(const char *text)
{
	static const char expanded[] = "expanded: ";
	const char *chosen = strchr(text, '[');
	const char *size = strstr(text, expanded);

	return chosen ? chosen + 1 : size ? size + strlen(expanded) : text;
}

int tracefs_undo_remember(struct tracefs_undo *undo, struct tracefs_instance *global,
			  const char *file)
{
	char *text = tracefs_instance_file_read(global, file, NULL);
	struct setting setting = { 0 };
	const char *value;

	if (!text)
		return -errno ?: -EIO;
	value = find_value(text);
	snprintf(setting.file, sizeof(setting.file), "%s", file);
	snprintf(setting.value, sizeof(setting.value), "%.*s", (int)strcspn(value, "])* \n"),
		 value);
	free(text);
	return write(undo->fd, &setting, sizeof(setting)) < 0 ? -errno : 0;
}

void tracefs_undo_finish(struct tracefs_undo *undo)
{
	if (!undo->keeper)
		return;
	close(undo->fd);
	while (waitpid(undo->keeper, NULL, 0) < 0 && errno == EINTR)
		;
	undo->keeper = 0;
}
