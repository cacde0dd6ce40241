// SPDX-License-Identifier: MIT
#include "output/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

int output_file_open(struct output_file *file, const char *path, struct error *err)
{
	struct stat status;

	*file = (struct output_file){ .stream = stdout, .path = path };
	if (!strcmp(path, "-"))
		return 0;
	/* A rename would replace a device, a FIFO or a link, and not write to it. */
	if (lstat(path, &status) || S_ISREG(status.st_mode))
		file->temporary = xasprintf("%s.%d.part", path, getpid());
	file->stream = file->temporary ? fopen(file->temporary, "wxe") : fopen(path, "we");
	if (file->stream)
		return 0;
	error_format(err, "cannot create %s: %m", path);
	free(file->temporary);
	return -1;
}

int output_file_close(struct output_file *file, struct error *err)
{
	bool failed = fflush(file->stream) || ferror(file->stream);

	if (file->stream == stdout)
		return failed ? fail(err, "cannot write to standard output: %m") : 0;
	failed |= fclose(file->stream);
	failed = failed || (file->temporary && rename(file->temporary, file->path));
	if (failed)
		error_format(err, "cannot write %s: %m", file->path);
	if (failed && file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	return -failed;
}

void output_file_abandon(struct output_file *file)
{
	if (file->stream != stdout)
		fclose(file->stream);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
}

int output_file_write(const char *path, const void *data, size_t size, struct error *err)
{
	struct output_file file;

	if (output_file_open(&file, path, err))
		return -1;
	fwrite(data, 1, size, file.stream);
	return output_file_close(&file, err);
}
