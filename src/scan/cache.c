#include "scan/cache.h"

#include <fcntl.h>
#include <unistd.h>

/*
 * The file is each folder in turn, parents first: a CachedFolder, its entries as they lie in memory, and its
 * names. Loading it is one read, and the entries are used where they are.
 */
typedef struct {
	uint64_t checksum; /* of all that follows, up to the next record */
	FolderKeys keys;
	uint32_t count, names_size;
	Content content;
} CachedFolder;

typedef struct {
	char *at, *end;
} CacheReader;

/* Raise it when CachedFolder, FolderEntry, or what the walk makes of them, changes. */
#define LAYOUT "3 " RAPHAEL_VERSION

static size_t record_size(const CachedFolder *record)
{
	return sizeof *record + record->count * sizeof(FolderEntry) + ((size_t)record->names_size + 7) / 8 * 8;
}

static uint64_t checksum(const CachedFolder *record)
{
	return key_mix(key_mix_text(0, LAYOUT), &record->keys, record_size(record) - sizeof record->checksum);
}

static Folder *read_folder(CacheReader *reader)
{
	CachedFolder *record = (void *)reader->at;
	size_t left = (size_t)(reader->end - reader->at);
	if (left < sizeof *record || left < record_size(record) || record->checksum != checksum(record))
		return NULL;
	reader->at += record_size(record);
	FolderEntry *entries = (FolderEntry *)(record + 1);
	g_autoptr(Folder) folder = g_new(Folder, 1);
	*folder = (Folder){ entries,
		            (char *)(entries + record->count),
		            .names_size = record->names_size,
		            .keys = record->keys,
		            .content = record->content,
		            .in_cache = true };
	for (; folder->count < record->count; folder->count++) {
		FolderEntry *entry = &entries[folder->count];
		if (entry->name >= record->names_size || folder->names[record->names_size - 1])
			return NULL;
		if (entry->is_folder && entry->folder && !(entry->folder = read_folder(reader)))
			return NULL;
	}
	return g_steal_pointer(&folder);
}

Folder *cache_load(const char *path, char **storage)
{
	size_t size = 0;
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, storage, &size, NULL))
		return NULL;
	return read_folder(&(CacheReader){ *storage, *storage + size });
}

static void write_folder(FILE *file, const Folder *folder)
{
	CachedFolder sizes = { .count = folder->count, .names_size = folder->names_size };
	CachedFolder *record = g_malloc0(record_size(&sizes));
	FolderEntry *entries = (FolderEntry *)(record + 1);
	record->keys = folder->keys;
	record->count = folder->count;
	record->names_size = folder->names_size;
	record->content = folder->content;
	if (folder->count) {
		memcpy(entries, folder->entries, folder->count * sizeof(FolderEntry));
		memcpy(entries + folder->count, folder->names, folder->names_size);
	}
	record->checksum = checksum(record);
	(void)fwrite(record, 1, record_size(record), file);
	g_free(record);
	EACH_ENTRY (entry, folder)
		if (entry->is_folder && entry->folder)
			write_folder(file, entry->folder);
}

void cache_save(const char *path, const Folder *root)
{
	g_autofree char *temporary = g_strconcat(path, ".tmp-XXXXXX", NULL);
	int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!file)
		return;
	write_folder(file, root);
	bool whole = !ferror(file);
	/* Renaming over a file makes ext4 write the new one out at once. */
	unlink(path);
	if (fclose(file) != 0 || !whole || rename(temporary, path) != 0)
		unlink(temporary);
}
