// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/v8/frames/image.h"
#include "symbols/symbols.h"

#define BUILTIN_PREFIX "Builtins_"
#define BUILTIN_SIZE_MAX (1 << 20)
/* The interpreter's handlers are the last builtins, and this one is the first of them. */
#define FIRST_HANDLER BUILTIN_PREFIX "WideHandler"
#define BYTECODE_SIZES "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE"
#define BYTECODE_SIZES_MAX (3ULL * 256)

/* Both tables go by key_of(), and last as long as the reader. */
static GHashTable *images;
static GHashTable *verdicts;

struct reading {
	struct v8_image *image;
	struct binary binary;
	/* The addresses of the symbols that the layout may want */
	GHashTable *variables;
	u64 first_handler;
};

/* The journal's number for a file will not do, since a series gives that to other files later. */
static char *key_of(int fd)
{
	struct stat st = { 0 };

	fstat(fd, &st);
	return g_strdup_printf("%llx %llx %llx %llx.%llx", (u64)st.st_dev,
			       (u64)st.st_ino, (u64)st.st_size,
			       (u64)st.st_ctim.tv_sec, (u64)st.st_ctim.tv_nsec);
}

bool v8_image_has_v8(int fd)
{
	g_autofree char *key = key_of(fd);
	struct binary binary;
	void *verdict;

	verdicts = verdicts ?: g_hash_table_new(g_str_hash, g_str_equal);
	if (g_hash_table_lookup_extended(verdicts, key, NULL, &verdict))
		return verdict;
	binary_open(&binary, fd);
	verdict = GSIZE_TO_POINTER(
		symbols_find_export(&binary, "v8dbg_TaggedSize"));
	binary_close(&binary);
	g_hash_table_insert(verdicts, g_steal_pointer(&key), verdict);
	return verdict;
}

struct v8_image *v8_image_get(int fd)
{
	g_autofree char *key = key_of(fd);
	struct v8_image *image;

	images = images ?: g_hash_table_new(g_str_hash, g_str_equal);
	image = g_hash_table_lookup(images, key);
	if (!image) {
		image = g_new(struct v8_image, 1);
		*image = (struct v8_image){ .fd = -1 };
		g_hash_table_insert(images, g_steal_pointer(&key), image);
	}
	if (!image->builtins && image->fd < 0)
		image->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	image->users++;
	return image;
}

static void close_file(struct v8_image *image)
{
	if (image->fd >= 0)
		close(image->fd);
	image->fd = -1;
}

void v8_image_put(struct v8_image *image)
{
	if (!--image->users)
		close_file(image);
}

/* Reads a variable's initial value. What the file does not store is zeros. */
static bool read_variable(const struct binary *binary, u64 address, void *ret,
			  size_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		u64 at = address - segment.p_vaddr;

		if (segment.p_type != PT_LOAD || at >= segment.p_memsz)
			continue;
		memset(ret, 0, size);
		return at >= segment.p_filesz ||
		       pread(binary->fd, ret, size,
			     (off_t)(segment.p_offset + at)) == (ssize_t)size;
	}
	return false;
}

static bool find_variable(void *context, const char *name, s32 *ret)
{
	const struct reading *reading = context;
	void *address = g_hash_table_lookup(reading->variables, name);

	return address &&
	       read_variable(&reading->binary, GPOINTER_TO_SIZE(address), ret,
			     sizeof(*ret));
}

static void read_bytecode_sizes(struct reading *reading, const GElf_Sym *sym)
{
	u8 sizes[BYTECODE_SIZES_MAX];

	if (!reading->image->bytecode_sizes && sym->st_size <= sizeof(sizes) &&
	    read_variable(&reading->binary, sym->st_value, sizes, sym->st_size))
		reading->image->bytecode_sizes =
			g_bytes_new(sizes, sym->st_size);
}

static void take_symbol(void *context, const char *name, const GElf_Sym *sym)
{
	struct reading *reading = context;

	if (g_str_has_prefix(name, BUILTIN_PREFIX)) {
		u64 offset = binary_offset(&reading->binary, sym->st_value);

		if (offset && sym->st_size && sym->st_size <= BUILTIN_SIZE_MAX)
			symtab_add(reading->image->builtins, offset,
				   sym->st_size, name + strlen(BUILTIN_PREFIX),
				   0);
		if (!strcmp(name, FIRST_HANDLER))
			reading->first_handler = offset;
	} else if (v8_layout_wants(name)) {
		g_hash_table_insert(reading->variables, g_strdup(name),
				    GSIZE_TO_POINTER(sym->st_value));
	} else if (!strcmp(name, BYTECODE_SIZES)) {
		read_bytecode_sizes(reading, sym);
	}
}

/* Takes @suffix off @name, unless nothing would be left. */
static bool cut_suffix(char *name, const char *suffix)
{
	if (!g_str_has_suffix(name, suffix) || !strcmp(name, suffix))
		return false;
	name[strlen(name) - strlen(suffix)] = '\0';
	return true;
}

/* "LdaSmiWideHandler" is announced as "BytecodeHandler:LdaSmi.Wide". */
static char *name_handler(const char *symbol)
{
	g_autofree char *name = g_strdup(symbol);
	const char *scale = "";

	cut_suffix(name, "Handler");
	if (!strcmp(name, "ShortStar"))
		return g_strdup("BytecodeHandler:Star0");
	if (strcmp(name, "ExtraWide") != 0 && cut_suffix(name, "ExtraWide"))
		scale = ".ExtraWide";
	else if (strcmp(name, "ExtraWide") != 0 && cut_suffix(name, "Wide"))
		scale = ".Wide";
	return g_strconcat("BytecodeHandler:", name, scale, NULL);
}

static void name_builtins(struct v8_image *image, u64 first_handler)
{
	struct symtab *builtins = image->builtins;

	symtab_sort(builtins);
	image->first_handler = symtab_find(builtins, first_handler);
	for (guint i = 0; i < builtins->symbols->len; i++) {
		struct symbol *each =
			&g_array_index(builtins->symbols, struct symbol, i);
		g_autofree char *name =
			image->first_handler && each >= image->first_handler ?
				name_handler(each->name) :
				g_strconcat("Builtin:", each->name, NULL);

		each->name = g_string_chunk_insert(builtins->names, name);
	}
}

static void read_file(struct v8_image *image)
{
	struct reading reading = { image };

	image->builtins = symtab_create();
	if (image->fd < 0) {
		image->refusal = g_strdup("its file could not be opened");
		return;
	}

	reading.variables =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	binary_open(&reading.binary, image->fd);
	symbols_for_each(&reading.binary, take_symbol, &reading);
	name_builtins(image, reading.first_handler);
	image->refusal =
		v8_layout_read(&image->layout, find_variable, &reading);
	binary_close(&reading.binary);
	g_hash_table_unref(reading.variables);
	close_file(image);
}

void v8_image_read(struct v8_image *image)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	/* IMAGE-1: the image is complete. Partner: IMAGE-1 below. */
	if (__atomic_load_n(&image->is_read, __ATOMIC_ACQUIRE))
		return;
	pthread_mutex_lock(&lock);
	if (!image->builtins)
		read_file(image);
	/* IMAGE-1: the image is complete. Partner: IMAGE-1 above. */
	__atomic_store_n(&image->is_read, true, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&lock);
}
