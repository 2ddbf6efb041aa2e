// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* "Permission denied" has many causes. This finds which one, and the remedy. */
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>

#include "feeds/kernel.h"
#include "util/files.h"

#define CODE "no-permission"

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

void kernel_explain_denial(const struct kernel *kernel, enum kernel_access access,
			   struct source *source)
{
	const char *what = access >= ACCESS_TRACEFS_READ ? "tracefs" : "BPF tracing";
	char text[4096];

	if (explain_capabilities(access, source))
		return;
	if (files_read(text, sizeof(text), "/sys/kernel/security/lockdown") > 0 &&
	    strstr(text, "[confidentiality]")) {
		source_explain(source, "lockdown", "boot with lockdown=integrity",
			       "kernel lockdown forbids %s", what);
	} else if (setting("/sys/fs/selinux/enforce") == 1) {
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
			"run it as root outside any container or user namespace; before Linux 5.11, raise ulimit -l",
			"the kernel denies %s", what);
	}
}
