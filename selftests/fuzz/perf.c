// SPDX-License-Identifier: MIT
/* A view, a perf.data, and the files that it may lead to. */
#include <unistd.h>

#include "sandbox.h"
#include "views.h"

void fuzz(struct part input)
{
	static const char *const paths[] = { "data",
					     "root/a",
					     "root/vmlinux",
					     "root/m.ko",
					     "kcore_dir/kcore",
					     "kcore_dir/kallsyms",
					     "root/b",
					     "root/tmp/perf-5.map",
					     "root/jit-5.dump" };
	struct view view = { .kind = part_take_as(&input, u8) };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		sandbox_put(paths[i], part_next(&input));
	rmdir("kcore_dir"); /* if it is empty */
	view_path(&view, ".", &(struct input_options){ .symfs = "root" });
}
