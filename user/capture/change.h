/* SPDX-License-Identifier: MIT */
/* A change to a thread or an address space, as it waits for its place in the capture. */
#ifndef CAPTURE_CHANGE_H
#define CAPTURE_CHANGE_H

#include "format/record.h"

/* When /proc was rescanned after a loss. Each mapping was read at some time in this interval. */
struct rescan {
	u64 start, end;
};

/*
 * Which of the code already at a new mapping's addresses must be treated as modified. perf reports
 * mprotect() like a new mapping, so one whose memory could not be compared with its file may be old
 * code that has been written to.
 */
enum suspect_code {
	SUSPECT_NONE,
	SUSPECT_MODIFIED,  /* code that was already marked as modified */
	SUSPECT_SAME_FILE, /* also the same file's code, when only part of it is remapped */
	/* From here on the change is a write to these addresses, and not a mapping. */
	SUSPECT_ALL,
	SUSPECT_GONE,	      /* likewise, and that code had been unmapped */
	SUSPECT_WRITTEN_FILE, /* only the code of a file that has been written to */
};

/* Identifies shared memory, as perf does. Both are zero for any other. */
struct shared_file {
	u64 device, inode;
};

enum code_kind {
	CODE_BYTES,
	CODE_NEW_BYTES,	  /* likewise, and they are not a patch to the file that was mapped there */
	CODE_MOVED_BYTES, /* likewise, unless they are a copy of it */
	CODE_OF_FILE,
	CODE_UNKNOWN,
	CODE_RACED, /* unknown, and for a little while before too */
};

/* What some addresses hold from now on. */
struct code_report {
	enum code_kind kind;
	struct shared_file shared; /* if it is set, the addresses are offsets in it */
	u8 *bytes;		   /* the change owns them */
	bool fenced;		   /* any code that they replace ran in earlier segments only */
};

struct change {
	u64 time;
	enum ttr_type type;
	union {
		struct ttr_map map; /* of TTR_MAP; TTR_CODE uses its addresses and process */
		struct ttr_thread thread;
		struct ttr_fork fork;
		struct ttr_gap gap;
	};
	char name[16]; /* of TTR_NAME */
	bool detached; /* of TTR_EXIT: perf has left the process, which lives on */

	/* These are of TTR_MAP. */
	u64 code_end; /* the rest of the mapping is not code */
	enum suspect_code suspect;
	int watch; /* of SUSPECT_WRITTEN_FILE: inotify's, or -1 for any */
	bool generated, writable;
	struct name_source *names; /* or NULL; the change owns it */

	struct code_report code; /* of TTR_CODE; generated memory's TTR_MAP uses @shared */
	u64 copied_at;		 /* of both: as in struct code_mapping */

	struct rescan rescan;  /* set instead of the above by timeline_forget_code() */
	struct record *record; /* set instead of the above by timeline_place() */
	u64 order;	       /* arrival order, which breaks ties in time */
};

#endif
