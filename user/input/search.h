/* SPDX-License-Identifier: MIT */
/* Finds the files that a recording names but does not hold. */
#ifndef INPUT_SEARCH_H
#define INPUT_SEARCH_H

#include "base/table.h"
#include "input/input.h"
#include "input/recorded_names.h"

#define VDSO_NAME "[vdso]"

struct search {
	struct machine *machine;
	const struct input_options *options;
	const struct input *input;
	char *cache;	  /* perf's build-ID cache, or NULL */
	char release[65]; /* of the traced kernel; empty if not known */
	char arch[65];	  /* as uname has it; empty for either kind of Arm */
	struct table build_ids, images;
	struct recorded_names names;
	u64 apk_work; /* for apk_extract() */
};

void search_init(struct search *search, struct input *input);
void search_free(struct search *search);
/* Takes the architecture from the file at @path under --symfs, if that is ELF. */
void search_learn_arch(struct search *search, const char *path);

/* Says which build of @path ran. */
void search_expect(struct search *search, const char *path, const struct build_id *id);
/* Notes that @path was mapped with @inode. The expected build is that of the last such file. */
void search_note_inode(struct search *search, const char *path, u64 inode);
/* Its size is zero if the recording does not say. */
struct build_id search_expected(const struct search *search, const char *path);
/* Whether samples have callers in @path although it is mapped as data, as Java's bytecode is. */
bool search_is_bytecode(const struct search *search, const char *path);

/*
 * Sets the image of @mapping to that of @path, which has no data if it is not found. @id may be
 * empty, and @inode zero. The mapping is trimmed to the code, because loaders map a file's whole
 * span and perf does not record that they unmap the rest.
 */
void search_mapping(struct search *search, struct mapping *mapping, const char *path,
		    const struct build_id *id, u64 inode);
/* The image of @path, not shared with other callers. */
struct image *search_new_image(struct search *search, const char *path, const struct build_id *id);

/* Gives @image the contents of a file if it is the build @id. True if @image now has data. */
__printf(4, 5) bool search_try(const struct search *search, struct image *image,
			       const struct build_id *id, const char *format, ...);
/* The same, from the build-ID cache. */
bool search_try_cache(struct search *search, struct image *image, const struct build_id *id);

#endif
