// SPDX-License-Identifier: MIT

#include <string.h>
#include <sys/mman.h>

#include "process/exec/quiet-io.h"
#include "process/exec/signs.h"

#define NAME "jitprof-sign-"
#define PATH "/memfd:" NAME
#define DIGITS 13

void signs_give(unsigned int signs)
{
	char name[sizeof(NAME) + DIGITS] = NAME;
	void *page;
	int fd;

	for (int i = 0; i < DIGITS; i++)
		name[strlen(NAME) + i] = signs >> i & 1 ? '1' : '0';
	fd = signs ? memfd_create(name, MFD_CLOEXEC) : -1;
	if (fd < 0)
		return;
	page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	if (page != MAP_FAILED)
		munmap(page, 1);
	quiet_close(fd);
}

unsigned int signs_of_path(const char *path)
{
	unsigned int signs = 0;

	if (strncmp(path, PATH, strlen(PATH)) != 0)
		return 0;
	path += strlen(PATH);
	for (int i = 0; i < DIGITS && path[i]; i++)
		signs |= (unsigned int)(path[i] == '1') << i;
	return signs;
}
