// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "commands/child.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/log.h"

#define MAX_GROUPS 256

/*
 * The account files are read directly, since a static binary has no name service. The result is
 * valid until the next call.
 */
static const struct passwd *find_user(const char *user)
{
	static struct passwd numbered;
	char *end;
	unsigned long uid = strtoul(user, &end, 10);
	bool by_number = *user >= '0' && *user <= '9' && !*end && uid < (uid_t)-1;
	FILE *file = fopen("/etc/passwd", "re");
	const struct passwd *entry = NULL;

	while (file && (entry = fgetpwent(file)))
		if (by_number ? entry->pw_uid == uid : !strcmp(entry->pw_name, user))
			break;
	if (file)
		fclose(file);
	if (entry || !by_number)
		return entry;
	numbered = (struct passwd){ .pw_uid = (uid_t)uid, .pw_gid = (gid_t)uid };
	return &numbered;
}

/* The video and render groups are what let a user open the GPU. */
static size_t find_groups(const struct passwd *user, gid_t *groups)
{
	FILE *file = user->pw_name ? fopen("/etc/group", "re") : NULL;
	const struct group *group;
	size_t count = 0;

	groups[count++] = user->pw_gid;
	while (file && (group = fgetgrent(file)))
		for (char **member = group->gr_mem; *member && count < MAX_GROUPS; member++)
			if (!strcmp(*member, user->pw_name))
				groups[count++] = group->gr_gid;
	if (file)
		fclose(file);
	return count;
}

int child_check_user(const char *user)
{
	if (find_user(user))
		return 0;
	return log_error(-EINVAL, "--user '%s': /etc/passwd has no such user; a number works too",
			 user);
}

static int become(const char *name)
{
	const struct passwd *user = find_user(name);
	gid_t groups[MAX_GROUPS];

	if (!user)
		return -EINVAL;
	if (user->pw_uid != geteuid() && (setgroups(find_groups(user, groups), groups) ||
					  setgid(user->pw_gid) || setuid(user->pw_uid)))
		return log_error(-errno, "cannot become user %s: %s; run gpu-top as root", name,
				 strerror(errno));
	if (user->pw_name) {
		setenv("HOME", user->pw_dir, 1);
		setenv("USER", user->pw_name, 1);
		setenv("LOGNAME", user->pw_name, 1);
	}
	return 0;
}

int child_start(char **command, const char *user, bool keeps_stdout, pid_t *pid)
{
	int error;

	fflush(NULL);
	*pid = fork();
	if (*pid > 0)
		return 0;
	if (*pid < 0) {
		*pid = 0;
		return log_error(-errno, "cannot start %s: %s", command[0], strerror(errno));
	}
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if (!keeps_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (user && become(user))
		_exit(126);
	execvp(command[0], command);
	error = errno;
	log_note("cannot run %s: %s; check its name and PATH", command[0], strerror(error));
	_exit(error == ENOENT ? 127 : 126);
}
