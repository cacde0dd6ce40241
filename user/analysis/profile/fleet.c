// SPDX-License-Identifier: MIT
#include "analysis/profile/fleet.h"

#include <xxhash.h>

#include "analysis/location.h"
#include "image/debug_file.h"
#include "image/elf.h"

struct build {
	XXH128_hash_t identity;
	struct mapping whole;
};

/* An image of the profile that is being added. */
struct input_image {
	struct image *image;
	bool seen;
	const struct mapping *whole; /* NULL unless it is ELF */
};

void fleet_init(struct fleet *fleet)
{
	*fleet = (struct fleet){ .builds = TABLE(struct build, identity),
				 .outside = { .end = UINT64_MAX,
					      .image = image_new(UNKNOWN_NAME) } };
}

/* Without a build ID, a build is identified by a hash of its contents. */
static XXH128_hash_t identity_of(const struct image *image)
{
	struct build_id id = image_build_id(image);
	XXH128_hash_t hash = { 0 };

	if (id.size)
		return XXH3_128bits(id.bytes, id.size);
	for (u64 at = 0; at < image->size;) {
		struct hole hole = image_next_hole(image, at);

		hash = XXH3_128bits_withSeed(image->data + at, min(hole.start, image->size) - at,
					     hash.low64 + at);
		at = hole.end;
	}
	return hash;
}

static const struct mapping *add_build(struct fleet *fleet, struct image *image)
{
	XXH128_hash_t identity = identity_of(image);
	struct mapping *whole = &((struct build *)table_get(&fleet->builds, &identity))->whole;
	struct image *kept = whole->image;

	/*
	 * Keep the copy with the most debug information, since some machines may run it stripped.
	 */
	if (kept && debug_level(kept) >= debug_level(image))
		return whole;
	if (kept)
		image_free(kept);
	*whole = (struct mapping){ .end = UINT64_MAX, .image = image_take(image) };
	return whole;
}

static const struct mapping *whole_of(struct fleet *fleet, struct table *images,
				      const struct mapping *mapping)
{
	struct input_image *known = mapping ? table_get(images, &mapping->image) : NULL;

	if (!known)
		return NULL;
	if (!known->seen && image_is_elf(known->image))
		known->whole = add_build(fleet, known->image);
	known->seen = true;
	return known->whole;
}

/* Counts of instructions that the file does not have would mislead whatever reads them. */
static bool is_as_in_file(const struct mapping *mapping, u64 start, u64 end,
			  const struct mapping *whole)
{
	u64 offset = mapping_offset(mapping, start), size = min(end, mapping->end) - start;

	return !mapping->bytes || (image_holds(whole->image, offset, size) &&
				   !memcmp(mapping_part(mapping, start, start + size).bytes,
					   whole->image->data + offset, size));
}

static void add_range(struct profile *sum, struct range_count range, const struct mapping *whole)
{
	if (!whole || !is_as_in_file(range.mapping, range.start, range.end, whole))
		return;
	range.start = mapping_offset(range.mapping, range.start);
	range.end = mapping_offset(range.mapping, range.end);
	range.mapping = whole;
	if (!sum->branches.summary.records)
		sum->instructions += range.instructions * range.executed;
	vec_push(&sum->ranges, range);
}

static void add_edge(struct fleet *fleet, struct edge_count edge, const struct mapping *from,
		     const struct mapping *to)
{
	if (from && !is_as_in_file(edge.from_mapping, edge.from, edge.from + sizeof(u32), from))
		return;
	/* A sampled branch may come from code that is not available. */
	if (!from && !(to && edge.kind))
		return;
	edge.from = from ? mapping_offset(edge.from_mapping, edge.from) : 0;
	edge.to = to ? mapping_offset(edge.to_mapping, edge.to) : 0;
	edge.from_mapping = from ?: &fleet->outside;
	edge.to_mapping = to;
	vec_push(&fleet->profile.edges, edge);
}

void fleet_add(struct fleet *fleet, const struct profile *profile)
{
	struct table images = TABLE(struct input_image, image);

	branch_summary_add(&fleet->profile.branches.summary, &profile->branches.summary);
	vec_for_each(range, &profile->ranges)
		add_range(&fleet->profile, *range, whole_of(fleet, &images, range->mapping));
	vec_for_each(edge, &profile->edges)
		add_edge(fleet, *edge, whole_of(fleet, &images, edge->from_mapping),
			 whole_of(fleet, &images, edge->to_mapping));
	table_clear(&images);
	profile_merge(&fleet->profile);
}

void fleet_free(struct fleet *fleet)
{
	struct build *build;

	profile_free(&fleet->profile);
	table_for_each(build, &fleet->builds)
		image_free(build->whole.image);
	table_clear(&fleet->builds);
	image_free(fleet->outside.image);
}
