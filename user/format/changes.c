// SPDX-License-Identifier: MIT
#include "format/changes.h"

#include <stdio.h>

/* NOLINTNEXTLINE(misc-redundant-expression) */
_Static_assert(TTR_NONE == KERNEL_PID, "records and machines name the kernel in the same way");

void record_apply(const struct record *record, struct machine *machine)
{
	/* The fixed part of each of these records begins with the process and the thread. */
	struct ttr_fork ids = record_fixed(record, struct ttr_fork);
	struct thread named;

	switch (record->type & ~TTR_REQUIRED) {
	case TTR_NAME:
		snprintf(named.name, sizeof(named.name), "%.*s", (int)record->tail_size,
			 (const char *)record->tail ?: "");
		machine_name(machine, ids.pid, ids.tid, named.name);
		break;
	case TTR_FORK:
		machine_fork(machine, ids.pid, ids.tid, ids.parent_pid, ids.parent_tid);
		if (ids.pid != ids.parent_pid)
			machine_date_program(machine, ids.pid, record->time);
		break;
	case TTR_EXEC:
		if (record_fixed(record, struct ttr_exec).flags & TTR_EXEC_SAME_PROGRAM) {
			machine_unmap_all(machine, ids.pid);
			break;
		}
		machine_exec(machine, ids.pid);
		machine_date_program(machine, ids.pid, record->time);
	}
}

struct mapping mapping_from_record(struct machine *machine, const struct ttr_map *map,
				   const u8 *bytes)
{
	while (machine->images.count <= map->image)
		machine_new_image(machine, "");
	return (struct mapping){ map->start, map->end, map->offset, machine->images.at[map->image],
				 bytes ? machine_keep(machine, bytes, map->end - map->start) :
					 NULL };
}
