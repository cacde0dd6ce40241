/* SPDX-License-Identifier: MIT */
/*
 * Reads instruction trace. See tracetool_trace(3); link with -ltracetool.
 *
 * A function that returns int returns a negative errno on failure, and tracetool_trace_error() then
 * has a one-line message. Only one thread at a time may use a reader. Every string that the library
 * returns is safe to print.
 */
#ifndef TRACETOOL_TRACE_H
#define TRACETOOL_TRACE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct tracetool_trace_reader;
/* The code that was mapped for a thread at one moment. It is valid until its reader is closed. */
struct tracetool_trace_space;

/* Describes the calling thread's last failure: the cause, then the remedy. */
const char *tracetool_trace_error(void);

enum tracetool_trace_view {
	TRACETOOL_VIEW_BRANCHES, /* taken branches, exceptions and gaps, in order */
	TRACETOOL_VIEW_BLOCKS,	 /* gaps by reason, and then each distinct block by address */
};

/* Zero selects each default. Strings are copied, and each list of strings ends with NULL. */
struct tracetool_trace_options {
	const char *symfs;	  /* a directory to look for the traced files under */
	const char *vmlinux;	  /* the traced kernel */
	const char *const *debug; /* files with symbols, and directories of them */
	const char *buffer;	  /* the one buffer of a snapshot to read */

	/* The input is read as a raw dump if @protocol or @core is set. */
	const char *protocol; /* "etmv4", "ete", "etmv3" or "ptm" */
	const char *framing;  /* "memory", which is the default, "tpiu", "dstream" or "none" */
	const char *const *registers; /* each NAME=VALUE */
	const char *const *images;    /* each FILE or FILE@ADDRESS */

	/*
	 * Receives warnings and other messages for the user. It is called on the caller's thread.
	 */
	void (*notice)(const char *text, void *context);
	void *context;

	/* Decoding threads, including the caller's: up to 256, or zero for automatic. */
	uint32_t threads;
	uint32_t flags;	      /* zero */
	const char *core;     /* the core that wrote a raw dump, such as "cortex-m33" */
	uint64_t reserved[7]; /* zero */
};

/* @path is a file, a directory, or "-" for standard input. @options may be NULL. */
int tracetool_trace_open(struct tracetool_trace_reader **reader, const char *path,
			 enum tracetool_trace_view view,
			 const struct tracetool_trace_options *options);
/* May be called before the end of the trace. @reader may be NULL. */
void tracetool_trace_close(struct tracetool_trace_reader *reader);

enum tracetool_trace_branch_kind {
	TRACETOOL_BRANCH_CALL,
	TRACETOOL_BRANCH_RETURN,
	TRACETOOL_BRANCH_JCC, /* a conditional direct jump */
	TRACETOOL_BRANCH_JMP, /* any other jump */
	TRACETOOL_BRANCH_SYSCALL,
	TRACETOOL_BRANCH_SYSRET,
	TRACETOOL_BRANCH_INT,	      /* another synchronous exception */
	TRACETOOL_BRANCH_HW_INT,      /* an asynchronous one */
	TRACETOOL_BRANCH_IRET,	      /* any other exception return */
	TRACETOOL_BRANCH_TRACE_BEGIN, /* decoding begins or resumes */
	TRACETOOL_BRANCH_TRACE_END,   /* decoding stops, or the target was not traced */
};

/* Returns the name that the tool prints, such as "hw-int", or NULL for an unknown kind. */
const char *tracetool_trace_kind_name(uint32_t kind);

/* The branch has a time. */
#define TRACETOOL_TIME_KNOWN (1U << 0)
/* The branch has no timestamp of its own, so its time is estimated from nearby ones. */
#define TRACETOOL_TIME_INTERPOLATED (1U << 1)
/* The input does not relate timestamps to a clock, so the time is in timestamp ticks. */
#define TRACETOOL_TIME_IN_TICKS (1U << 2)

/* Fields may be added at its end. */
struct tracetool_trace_branch {
	uint64_t from, to; /* zero on a side that was not traced */
	const struct tracetool_trace_space *from_space, *to_space;
	uint64_t time;		 /* nanoseconds on the recording's clock, but see @flags */
	uint64_t cycles;	 /* cycles that its trace unit has counted so far */
	uint32_t kind;		 /* enum tracetool_trace_branch_kind */
	uint32_t flags;		 /* TRACETOOL_TIME_* */
	int32_t source;		 /* the trace unit's index, from zero */
	int32_t cpu, pid, tid;	 /* where @from ran; each is -1 if not known */
	const char *thread_name; /* or NULL */
};

/* Consecutive instructions that end at a branch or exception. Fields may be added at its end. */
struct tracetool_trace_block {
	uint64_t start, end;			   /* at run time; @end is exclusive */
	const struct tracetool_trace_space *space; /* holds only the mapping of @start */
	const char *image;			   /* the file's path where it ran */
	uint64_t instructions;			   /* in one execution of the block */
	uint64_t executed;
	uint64_t taken; /* executions that did not end in an untaken branch */
};

/* Execution that is, or may be, missing from the items. Fields may be added at its end. */
struct tracetool_trace_gap {
	const char *reason;	    /* a stable name, such as "overflow" */
	const char *cause, *remedy; /* messages for the user */
	uint64_t count;		    /* how many gaps it sums up; 1 in the branch view */
	/* In these fields, zero means not known. */
	uint64_t bytes, instructions;  /* bytes of trace, and instructions, that were lost */
	uint64_t time_start, time_end; /* nanoseconds on the recording's clock */
	uint64_t address;	       /* where decoding stopped; for several gaps, most often */
	const char *image;	       /* the file mapped at @address, or NULL */
	int32_t source, cpu;	       /* -1 if not known, or if there are several */
};

/* Exactly one of these is not NULL. Fields may be added at its end. */
struct tracetool_trace_item {
	const struct tracetool_trace_branch *branch;
	const struct tracetool_trace_block *block;
	const struct tracetool_trace_gap *gap;
};

/*
 * Returns 1 with an item, or 0 at the end. The item is valid until the next call, and the spaces
 * and strings in it until the reader is closed.
 */
int tracetool_trace_next(struct tracetool_trace_reader *reader,
			 const struct tracetool_trace_item **item);

/* Its strings last as long as the reader. */
struct tracetool_trace_symbol {
	const char *name;    /* of the function, demangled; NULL if it is not known */
	const char *image;   /* the file's path where it ran */
	uint64_t start, end; /* of the function at run time; zero if they are not known */
	uint64_t offset;     /* of the address in the file */
	uint64_t reserved[7];
};

/* Fails with -ENOENT if nothing is mapped at @address, and leaves @symbol all zeros. */
int tracetool_trace_find_symbol(struct tracetool_trace_reader *reader,
				const struct tracetool_trace_space *space, uint64_t address,
				struct tracetool_trace_symbol *symbol);

#ifdef __cplusplus
}
#endif

#endif
