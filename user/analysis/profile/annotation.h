/* SPDX-License-Identifier: MIT */
/* A function's instructions in order, each with what the trace says of it. */
#ifndef ANALYSIS_PROFILE_ANNOTATION_H
#define ANALYSIS_PROFILE_ANNOTATION_H

#include "analysis/profile/loops.h"
#include "image/lines.h"

struct annotated {
	u64 offset;  /* in the file */
	u64 address; /* as binary_address() gives it */
	const u8 *code;
	enum isa isa;
	bool data; /* not an instruction, so that only the size in @insn is set */
	struct insn insn;
	u64 count, taken;
	u64 cycles; /* reported here, for the instructions since the last report */
	struct sample_weight samples;
	struct loop loop;		  /* all zeros unless it is the head of one */
	const struct source_line *source; /* or NULL */
	u64 target_offset;		  /* of a direct branch within the image; else NO_OFFSET */
	struct location target;		  /* of a direct branch */
	const struct link *links;	  /* of an indirect one, most frequent first */
	size_t link_count;
};

/* It gives one line at a time, so a function of any length takes little memory. */
struct annotation {
	const struct function *function;
	bool with_source; /* may be changed at any time */
	u64 offset, end;
	u64 code_end; /* which the last instruction may reach */
	u64 count;    /* of the spans that hold @offset */
	enum isa isa;
	unsigned int it_left;
	VEC(const struct span *) by_end;
	struct loops loops;
	size_t started, ended, link, hit, loop; /* how many of each are behind */
};

/* A function whose code is not to be had gives no lines. */
void annotation_begin(struct annotation *annotation, const struct function *function);
/* The same, but quicker: with no loops and no source lines. */
void annotation_begin_plain(struct annotation *annotation, const struct function *function);
/* False after the last. */
bool annotation_next(struct annotation *annotation, struct annotated *line);
void annotation_end(struct annotation *annotation);

static inline bool annotated_is_direct(const struct annotated *line)
{
	return line->insn.waypoint == WAYPOINT_BRANCH && !line->insn.indirect;
}

/* Whether it is a branch or a system call that may also fall through. */
static inline bool annotated_forks(const struct annotated *line)
{
	return line->insn.conditional && line->insn.kind != INSN_NONE;
}

/* The line itself, or that at which it was inlined into the function. It takes NULL too. */
static inline const struct source_line *outermost_line(const struct source_line *line)
{
	while (line && line->caller)
		line = line->caller;
	return line;
}

static inline struct location link_target(const struct link *link)
{
	return binary_locate(link->to_binary, link->to, link->to_runtime);
}

#endif
