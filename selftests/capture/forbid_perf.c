// SPDX-License-Identifier: MIT
/*
 * usage: forbid_perf COMMAND...
 * Runs it while a security module, a BPF one, refuses perf_event_open to everybody.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <errno.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static const struct bpf_insn refuse[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = -EACCES },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_LSM_MAC,
		    .attach_btf_id = libbpf_find_vmlinux_btf_id("perf_event_open", BPF_LSM_MAC));
	int program = bpf_prog_load(BPF_PROG_TYPE_LSM, NULL, "GPL", refuse,
				    sizeof(refuse) / sizeof(*refuse), &options);

	/* The copy of the link's descriptor stays open across exec. */
	if (argc < 2 || program < 0 || dup(bpf_raw_tracepoint_open(NULL, program)) < 0)
		err(125, "cannot load the security module");
	execvp(argv[1], argv + 1);
	err(125, "%s", argv[1]);
}
