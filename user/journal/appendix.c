// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/outfile.h"
#include "journal/appendix.h"
#include "journal/block-writer.h"

/* Returns 0 or an errno. */
static int append(int fd, size_t size, const GString *bytes)
{
	struct stat st;
	int err;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode) ||
	    (size_t)st.st_size != size)
		return ESTALE;
	err = outfile_write_all(fd, bytes->str, bytes->len);
	if (err)
		(void)!ftruncate(fd, st.st_size);
	return err;
}

int appendix_write(const struct journal *journal, const struct folder *dir,
		   const GPtrArray *records)
{
	g_autofree char *path = folder_path_of(dir, JOURNAL_NAME);
	const struct block_index *blocks = &journal->blocks;
	g_autoptr(GString) bytes = g_string_new(NULL);
	struct journal_block place = { .samples_before =
					       blocks->samples_written };
	int fd, err;

	if (!blocks->file || journal->damaged)
		return fail("%s is damaged", path);
	place.offset = g_bytes_get_size(blocks->file);
	for (guint i = 0; i < blocks->records->len; i++)
		place.records_before +=
			((struct journal_block *)blocks->records->pdata[i])
				->count;
	block_write_appendix(bytes, &place, records);

	fd = openat(dir->fd, JOURNAL_NAME,
		    O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	err = fd < 0 ? errno : append(fd, place.offset, bytes);
	if (fd >= 0 && close(fd))
		err = err ?: errno;
	return err ? fail_write(path, err) : 0;
}
