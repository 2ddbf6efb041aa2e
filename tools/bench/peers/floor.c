// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/*
 * floor empty|clock TRACEPOINT COMMAND...: runs a command under the cheapest raw_tp program there
 * is, or under one that only reads the clock. No observer can cost less.
 */
#include <bpf/bpf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const struct bpf_insn code[] = {
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_ktime_get_ns },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0 },
		{ BPF_JMP | BPF_EXIT },
	};
	size_t skipped;
	int program, link;

	if (argc < 4) {
		fputs("usage: floor empty|clock TRACEPOINT COMMAND...\n", stderr);
		return 2;
	}
	skipped = !strcmp(argv[1], "empty");
	program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "floor", "GPL", code + skipped,
				sizeof(code) / sizeof(*code) - skipped, NULL);
	link = program < 0 ? program : bpf_raw_tracepoint_open(argv[2], program);
	/* The command inherits the link, which ends with it. */
	if (link >= 0 && !fcntl(link, F_SETFD, 0))
		execvp(argv[3], argv + 3);
	perror(link < 0 ? argv[2] : argv[3]);
	return 1;
}
