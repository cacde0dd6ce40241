/* SPDX-License-Identifier: MIT */
/* Iterates over a function's instructions, giving the counts and samples of each. */
#ifndef ANALYSIS_PROFILE_ANNOTATION_H
#define ANALYSIS_PROFILE_ANNOTATION_H

#include "analysis/profile/flow_graph.h"
#include "image/lines.h"

struct annotated {
	u64 offset;  /* in the file */
	u64 address; /* as binary_address() gives it */
	const u8 *code;
	enum isa isa;
	bool data;    /* not an instruction: only the size in @insn is set */
	bool changed; /* the counts include other instructions that were at this address */
	struct insn insn;
	u64 count, taken;
	u64 cycles; /* reported here, for the instructions since the last report */
	struct sample_weight samples;
	struct loop loop;		  /* zeroed unless this instruction is the head of a loop */
	const struct source_line *source; /* or NULL */
	u64 target_offset;		  /* of a direct branch within the image; else NO_OFFSET */
	struct location target;		  /* of a direct branch */
	const struct link *links;	  /* targets of an indirect branch, most frequent first */
	size_t link_count;
};

#define ANNOTATED_CHANGED "changed while traced: the count is of all versions"

/* An iterator. It produces one line at a time, so even a long function needs little memory. */
struct annotation {
	const struct function *function;
	bool with_source;
	u64 offset, end;
	u64 code_end; /* the last instruction may extend up to here */
	u64 count;    /* the sum over the spans that contain @offset */
	enum isa isa;
	unsigned int it_left;
	VEC(const struct span *) by_end;
	loops_t loops;
	size_t started, ended, link, hit, loop; /* how many of each have been consumed */
};

/* What to find for each line beyond its counts, which takes longer. */
#define WITH_SOURCE BIT(0)
#define WITH_LOOPS BIT(1)

/* Fills *@line for each instruction. A function whose code is not available has none. */
#define annotation_for_each(line, function, details)                                         \
	for (struct annotation annotation_                                                   \
	     __attribute__((cleanup(annotation_end))) = annotation_begin(function, details); \
	     annotation_next(&annotation_, line);)

struct annotation annotation_begin(const struct function *function, unsigned int details);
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

/*
 * Returns the line in the enclosing function where @line was inlined, or else @line. Accepts NULL.
 */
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
