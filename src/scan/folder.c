#include "scan/folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void clear_entries(Folder *folder)
{
	EACH_ENTRY (entry, folder)
		if (entry->is_folder && entry->folder)
			folder_free(entry->folder);
	if (!folder->in_cache) {
		g_free(folder->entries);
		g_free(folder->names);
	}
	folder->in_cache = false;
}

void folder_free(Folder *folder)
{
	clear_entries(folder);
	g_free(folder);
}

FolderEntry *folder_find(const Folder *folder, const char *name)
{
	for (uint32_t low = 0, high = folder->count; low < high;) {
		FolderEntry *middle = &folder->entries[low + (high - low) / 2];
		int order = strcmp(name, entry_name(folder, middle));
		if (order == 0)
			return middle;
		if (order < 0)
			high = (uint32_t)(middle - folder->entries);
		else
			low = (uint32_t)(middle - folder->entries) + 1;
	}
	return NULL;
}

static bool is_folder(int fd, const struct dirent *item)
{
	struct stat info;
	if (item->d_type != DT_UNKNOWN)
		return item->d_type == DT_DIR;
	return fstatat(fd, item->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(info.st_mode);
}

static bool read_names(int fd, GArray *entries, GString *names)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	DIR *stream = copy < 0 ? NULL : fdopendir(copy);
	if (!stream) {
		if (copy >= 0)
			close(copy);
		return false;
	}
	for (const struct dirent *item = NULL; errno = 0, (item = readdir(stream));) {
		if (g_str_equal(item->d_name, ".") || g_str_equal(item->d_name, ".."))
			continue;
		FolderEntry entry = { .name = (uint32_t)names->len, .is_folder = is_folder(fd, item) };
		g_array_append_val(entries, entry);
		g_string_append_len(names, item->d_name, (gssize)strlen(item->d_name) + 1);
	}
	int fault = errno;
	closedir(stream);
	errno = fault;
	return fault == 0 || fault == ENOENT;
}

static int compare_entries(const void *a, const void *b, void *names)
{
	return strcmp((char *)names + ((const FolderEntry *)a)->name, (char *)names + ((const FolderEntry *)b)->name);
}

void folder_set_entries(Folder *folder, GArray *entries, const GString *names)
{
	g_array_sort_with_data(entries, compare_entries, names->str);
	clear_entries(folder);
	folder->count = entries->len;
	folder->entries = g_memdup2(entries->data, entries->len * sizeof(FolderEntry));
	folder->names_size = (uint32_t)names->len;
	folder->names = g_memdup2(names->str, names->len);
	folder->altered = true;
}

bool folder_relist(Folder *folder, int fd)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(FolderEntry));
	g_autoptr(GString) names = g_string_new(NULL);
	if (fd >= 0 && !read_names(fd, entries, names))
		return false;
	for (guint i = 0; i < entries->len; i++) {
		FolderEntry *entry = &g_array_index(entries, FolderEntry, i),
		            *known = folder_find(folder, names->str + entry->name);
		if (!known || known->is_folder != entry->is_folder)
			continue;
		uint32_t name = entry->name;
		*entry = *known;
		entry->name = name;
		known->stamp = 0;
	}
	folder_set_entries(folder, entries, names);
	return true;
}

void listing_append(GString *listing, const char *name, const Content *content)
{
	g_string_append_c(listing, (char)content->kind);
	g_string_append_len(listing, name, (gssize)strlen(name) + 1);
	g_string_append_len(listing, (const char *)content->digest, HASH_BYTES);
}

GString *folder_to_listing(const Folder *folder)
{
	GString *listing = g_string_sized_new(folder->names_size + folder->count * sizeof(Content));
	bool anything = false;
	EACH_ENTRY (entry, folder) {
		if (!entry->content.kind)
			continue;
		listing_append(listing, entry_name(folder, entry), &entry->content);
		anything |= entry->cover != COVER_SELF_HIDING;
	}
	return anything ? listing : g_string_truncate(listing, 0);
}

void folder_hash(Folder *folder)
{
	g_autoptr(GString) listing = folder_to_listing(folder);
	folder->content = listing->len ? content_of(KIND_FOLDER, listing->str, listing->len) : (Content){ 0 };
}

Folder *folder_from_listing(char *listing, size_t size)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(FolderEntry));
	g_autoptr(Folder) folder = g_new(Folder, 1);
	*folder = (Folder){ .names = listing, .content.kind = KIND_FOLDER };
	for (size_t at = 0; at < size;) {
		const char *name = listing + at + 1, *end = memchr(name, '\0', size - at - 1);
		if (!end || listing + size - end <= HASH_BYTES || !*name || strchr(name, '/') ||
		    g_str_equal(name, ".."))
			return NULL;
		FolderEntry entry = { .name = (uint32_t)at + 1, .content.kind = (uint8_t)listing[at] };
		memcpy(entry.content.digest, end + 1, HASH_BYTES);
		g_array_append_val(entries, entry);
		at = (size_t)(end - listing) + 1 + HASH_BYTES;
	}
	folder->count = entries->len;
	folder->entries = g_memdup2(entries->data, entries->len * sizeof(FolderEntry));
	return g_steal_pointer(&folder);
}

mode_t mode_if_unusual(const struct stat *info)
{
	mode_t mode = info->st_mode & 0777;
	mode_t usual = (mode & S_IXUSR ? 0777 : 0666) & ~file_creation_mask();
	return S_ISLNK(info->st_mode) || mode == usual ? 0 : mode;
}
