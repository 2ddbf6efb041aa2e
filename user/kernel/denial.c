// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* "Permission denied" has many causes. This finds which one, and the remedy. */
#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "kernel/kernel.h"
#include "util/files.h"

#define CODE "no-permission"
#define ENOUGH_MEMLOCK_KB 32768

static bool has_capability(int capability)
{
	char status[4096];
	const char *line;

	files_read(status, sizeof(status), "/proc/self/status");
	line = strstr(status, "\nCapEff:");
	return line && strtoull(line + strlen("\nCapEff:"), NULL, 16) >> capability & 1;
}

static long setting(const char *path)
{
	char text[24];

	return files_read(text, sizeof(text), "%s", path) > 0 ? strtol(text, NULL, 10) : 0;
}

static bool explain_bpf_capabilities(struct source *source)
{
	bool bpf = has_capability(CAP_BPF), perfmon = has_capability(CAP_PERFMON);

	if (has_capability(CAP_SYS_ADMIN) || (bpf && perfmon))
		return false;
	source_explain(
		source, CODE,
		"run it as root, or: setcap cap_bpf,cap_perfmon,cap_dac_read_search,cap_sys_admin+ep gpu-top",
		"loading BPF programs needs %s",
		bpf	? "CAP_PERFMON" :
		perfmon ? "CAP_BPF" :
			  "CAP_BPF and CAP_PERFMON");
	return true;
}

static bool explain_capabilities(enum kernel_access access, struct source *source)
{
	long paranoid = setting("/proc/sys/kernel/perf_event_paranoid");
	bool override = has_capability(CAP_DAC_OVERRIDE);

	if (access == ACCESS_BPF)
		return explain_bpf_capabilities(source);
	if (access == ACCESS_PERF_EVENT && paranoid > 2 && !has_capability(CAP_SYS_ADMIN))
		source_explain(
			source, CODE,
			"grant CAP_SYS_ADMIN, or: sysctl kernel.perf_event_paranoid=2",
			"kernel.perf_event_paranoid is %ld, so this probe needs CAP_SYS_ADMIN",
			paranoid);
	else if (access == ACCESS_TRACEFS_READ && !override && !has_capability(CAP_DAC_READ_SEARCH))
		source_explain(source, CODE, "run it as root, or grant CAP_DAC_READ_SEARCH",
			       "reading tracefs needs CAP_DAC_READ_SEARCH");
	else if (access == ACCESS_TRACEFS_WRITE && !override)
		source_explain(source, CODE, "run it as root, or grant CAP_DAC_OVERRIDE",
			       "writing to tracefs needs CAP_DAC_OVERRIDE");
	else
		return false;
	return true;
}

/* Android lets few domains read the switch, and only SELinux would refuse that. */
static bool selinux_enforces(void)
{
	char text[8];

	return files_read(text, sizeof(text), "/sys/fs/selinux/enforce") == -EACCES || *text == '1';
}

/* The initial namespace maps every uid. Capabilities held in any other count for nothing here. */
static bool in_user_namespace(void)
{
	char map[128];

	return files_read(map, sizeof(map), "/proc/self/uid_map") >= 0 &&
	       !strstr(map, "4294967295");
}

/* Linux 5.11 stopped counting BPF maps as locked memory, and gives no way to ask whether it does. */
static bool memlock_is_low(const struct kernel *kernel, struct rlimit *limit)
{
	return strverscmp(kernel->release, "5.11") < 0 && !getrlimit(RLIMIT_MEMLOCK, limit) &&
	       limit->rlim_cur < (rlim_t)ENOUGH_MEMLOCK_KB * 1024;
}

static const char *name_of(enum kernel_access access)
{
	return access >= ACCESS_TRACEFS_READ ? "tracefs" : "BPF tracing";
}

bool kernel_explain_lockdown(enum kernel_access access, struct source *source)
{
	char modes[64];

	files_read(modes, sizeof(modes), "/sys/kernel/security/lockdown");
	if (!strstr(modes, "[confidentiality]"))
		return false;
	source_explain(source, "lockdown", "boot with lockdown=integrity",
		       "kernel lockdown forbids %s", name_of(access));
	return true;
}

void kernel_explain_denial(const struct kernel *kernel, enum kernel_access access,
			   struct source *source)
{
	const char *what = name_of(access);
	struct rlimit limit;
	char text[4096];

	if (in_user_namespace()) {
		source_explain(
			source, "user-namespace",
			"run it on the host, or in a privileged container with --userns=host",
			"the kernel denies %s inside a user namespace, even to its root", what);
		return;
	}
	if (explain_capabilities(access, source) || kernel_explain_lockdown(access, source))
		return;
	if (access == ACCESS_BPF && memlock_is_low(kernel, &limit)) {
		source_explain(
			source, "memlock", "ulimit -l unlimited, or grant CAP_SYS_RESOURCE",
			"this kernel counts BPF maps as locked memory, and the limit is %llu KiB",
			(u64)limit.rlim_cur / 1024);
	} else if (selinux_enforces()) {
		files_read(text, 64, "/proc/self/attr/current");
		source_explain(
			source, "selinux",
			"dmesg | grep avc shows the rule; on a test device, run it from su, or: setenforce 0",
			"SELinux denies %s to the context %s", what,
			text[0] ? text : "of this process");
	} else if (files_read(text, sizeof(text), "/proc/self/status") > 0 &&
		   strstr(text, "\nSeccomp:\t2")) {
		source_explain(source, "seccomp", "allow the system calls bpf and perf_event_open",
			       "a seccomp filter, as in a container or a service, denies %s", what);
	} else {
		source_explain(
			source, CODE,
			"run it as root outside any container; dmesg may name a security module",
			"the kernel denies %s", what);
	}
}
