// SPDX-License-Identifier: MIT
#include "image/image.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "image/lines.h"
#include "image/symbols.h"

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(text.digits + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

struct image *image_new(const char *name)
{
	struct image *image = xnew(struct image);

	image->name = text_clean(xstrdup(name));
	return image;
}

/* Private and writable, because libelf converts byte order in place. */
static u8 *map(struct image *image, size_t size, int flags, int fd)
{
	u8 *data = mmap(NULL, max(size, 1), PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_NORESERVE | flags, fd, 0);

	if (data == MAP_FAILED)
		return NULL;
	image_unload(image);
	image->data = data;
	image->size = size;
	return data;
}

int image_load(struct image *image, const char *path, struct error *err)
{
	/* Not blocking, in case the path names a FIFO. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), ret = 0;
	struct stat status;

	if (fd < 0)
		return fail(err, "cannot open %s: %m", path);
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		ret = fail(err, "%s is not a regular file", path);
	else if (!map(image, status.st_size, 0, fd))
		ret = fail(err, "cannot read %s: %m", path);
	close(fd);
	return ret;
}

u8 *image_allocate(struct image *image, size_t size)
{
	return allocated(map(image, size, MAP_ANONYMOUS, -1));
}

void image_unload(struct image *image)
{
	if (image->data)
		munmap((void *)image->data, max(image->size, 1));
	image->data = NULL;
	image->size = 0;
}

struct image *image_take(struct image *image)
{
	struct image *taker = image_new(image->name);

	swap(*taker, *image);
	swap(taker->name, image->name);
	return taker;
}

void image_free(struct image *image)
{
	symbols_free(image->symbols);
	lines_free(image->lines);
	if (image->debug)
		image_free(image->debug);
	image_unload(image);
	free(image->name);
	free(image);
}
