// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
#include "serve/privileges.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/files.h"

/* By number: a static build cannot look names up, and a device may have no list of users. */
#define NOBODY 65534
/* Android's firewall spares only the ids below 10,000, and old kernels ask for its group inet. */
#define ANDROID_NOBODY 9999
#define ANDROID_INET 3003

static bool is_root(void)
{
	return !getuid() || !geteuid();
}

static uid_t nobody(void)
{
	return files_exist("/system/build.prop") ? ANDROID_NOBODY : NOBODY;
}

static void leave_root(void)
{
	uid_t id = nobody();

	/* A user namespace can forbid this one alone. */
	(void)!setgroups(id == ANDROID_NOBODY, &(gid_t){ ANDROID_INET });
	if (setresgid(id, id, id) || setresuid(id, id, id))
		log_note(
			"the network process keeps user id 0, without capabilities: it cannot become "
			"user %d (%s); grant CAP_SETUID and CAP_SETGID, or start as another user",
			id, strerror(errno));
}

void privileges_hand_over(int fd)
{
	if (is_root())
		(void)!fchown(fd, nobody(), nobody());
}

int privileges_drop(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	/* This takes CAP_SETPCAP. Without it, no_new_privs keeps the bounding set out of reach. */
	for (int capability = 0; !prctl(PR_CAPBSET_DROP, capability, 0, 0, 0); capability++)
		;
	if (is_root())
		leave_root();
	/* The ambient set goes with the permitted one. */
	if (syscall(SYS_capset, &header, none) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return log_error(-EPERM,
				 "cannot drop the capabilities of the network process: %s; allow "
				 "the capset and prctl system calls, or use --textfile alone",
				 strerror(errno));
	/* It may hold a token, which no core file and no other process of its user shall see. */
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	return 0;
}
