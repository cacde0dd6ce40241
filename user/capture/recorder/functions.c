// SPDX-License-Identifier: MIT
#include "capture/recorder/functions.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/recorder/kernel_sites.h"
#include "image/symbols.h"
#include "target/code_search.h"

static int add_copy(struct watched_functions *functions, struct watched_copy copy,
		    const struct image *image, const struct code_place *place, bool timed,
		    struct error *err)
{
	copy.path = xstrdup(place->path);
	vec_push(&functions->copies, copy);
	return sites_find(&vec_last(&functions->copies)->sites, image, place->start, place->end,
			  timed, functions->notice, err);
}

static int add_kernel_copy(struct watched_functions *functions, struct watched_copy copy,
			   const struct code_place *place, bool timed, struct error *err)
{
	if (!functions->traces_kernel)
		return fail(err, "it is in the kernel: add --kernel");
	vec_push(&functions->copies, copy);
	if (kernel_sites_find(&vec_last(&functions->copies)->sites, place->start, place->end, timed,
			      err))
		return kernel_sites_explain(place->start, err);
	return 0;
}

static int add_place(struct watched_functions *functions, struct watched_copy copy,
		     const struct code_place *place, bool timed, struct error *err)
{
	struct image *image __free(image) = NULL;

	if (place->kind == PLACE_RANGE)
		return fail(err, "it is not a function");
	if (place->kind == PLACE_PART)
		return 0;
	if (!place->path)
		return add_kernel_copy(functions, copy, place, timed, err);
	image = image_open(place->path, err);
	return image ? add_copy(functions, copy, image, place, timed, err) : -1;
}

static int add_trigger(struct watched_functions *functions, const struct function_trigger *trigger,
		       unsigned int number, const struct target *target, struct error *err)
{
	struct watched_copy copy = { .number = number, .name = trigger->name };
	size_t before = functions->copies.count;
	place_list places = { 0 };
	int ret = code_search(trigger->name, target, &places, err);

	vec_for_each(place, &places)
		ret = ret ?: add_place(functions, copy, place, trigger->limit, err);
	place_list_free(&places);
	if (!ret && functions->copies.count == before)
		ret = fail(err, "its entry has been inlined into its callers: name one of them");
	return ret ? fail_in(err, "cannot watch %s", trigger->name) : 0;
}

int watched_functions_find(struct watched_functions *functions, const struct triggers *triggers,
			   const struct target *target, struct error *err)
{
	functions->pid = target->scope == TARGET_PROCESS ? target->pid : getpid();
	for (unsigned int i = 0; i < triggers->function_count; i++)
		if (add_trigger(functions, &triggers->functions[i], i, target, err))
			return -1;
	return 0;
}

#if HAVE_BPF
/* A caller may resume at an instruction that Linux cannot probe. The others still serve. */
static int probe_site(const struct watched_copy *copy, const struct site *site, struct watch *watch,
		      struct error *err)
{
	if (copy->path)
		return watch_probe(watch, copy->path, site, copy->number, err) &&
				       site->roles != SITE_RETURNED ?
			       -1 :
			       0;
	if (watch_probe_kernel(watch, site, copy->number, err))
		return kernel_sites_explain(site->offset, err);
	return 0;
}

int watched_functions_probe(const struct watched_functions *functions, struct watch *watch,
			    struct error *err)
{
	vec_for_each(copy, &functions->copies)
		vec_for_each(site, &copy->sites)
			if (probe_site(copy, site, watch, err))
				return fail_in(err, "cannot watch %s", copy->name);
	return 0;
}
#endif

/* Describes the file as the kernel will when it is mapped, so that it is stored only once. */
static struct stored_image store_file(struct image_store *store, const char *path, s32 pid)
{
	struct code_mapping mapping = { .time = clock_now(), .pid = pid };
	int fd __free(fd) = open(path, O_PATH | O_CLOEXEC);
	char name[PATH_MAX] = "";
	struct stat status;

	if (fstat(fd, &status) || readlink(path_of_fd(fd), name, sizeof(name) - 1) <= 0)
		return (struct stored_image){ .state = TTR_IMAGE_UNREADABLE };
	mapping.name = procfs_plain_path(name);
	mapping.end = status.st_size;
	mapping.inode = status.st_ino;
	return image_store_get(store, &mapping);
}

static int record_copy_sites(struct watched_copy *copy, s32 pid, struct timeline *timeline,
			     struct error *err)
{
	struct stored_image image = store_file(&timeline->images, copy->path, pid);

	if (!stored_image_has_contents(&image))
		return fail(err, "cannot watch %s: %s has changed; run it again", copy->name,
			    copy->path);
	copy->image = image.number;
	vec_for_each(site, &copy->sites) {
		struct ttr_probe probe = { .offset = site->offset, .image = image.number };

		spool_put(&timeline->spool, RECORD(TTR_PROBE, 0, &probe));
	}
	return 0;
}

/* A kprobe needs no record: the kernel's code is stored later, with the breakpoint in it. */
int watched_functions_record(struct watched_functions *functions, struct timeline *timeline,
			     struct error *err)
{
	vec_for_each(copy, &functions->copies)
		if (copy->path && record_copy_sites(copy, functions->pid, timeline, err))
			return -1;
	return 0;
}

bool watched_functions_are_in(const struct watched_functions *functions, u32 image)
{
	vec_for_each(copy, &functions->copies)
		if (copy->path && copy->image == image)
			return true;
	return false;
}

void watched_functions_free(struct watched_functions *functions)
{
	vec_for_each(copy, &functions->copies) {
		free(copy->path);
		vec_free(&copy->sites);
	}
	vec_free(&functions->copies);
}
