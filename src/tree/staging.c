#include "tree/staging.h"

#include "base/file.h"
#include "scan/copy.h"

static void free_file(void *file)
{
	g_free(((StagedFile *)file)->target);
	g_free(file);
}

/* Takes `folder`, which is NULL if it could not be made. */
static Staging *furnish(char *folder, GError **error)
{
	g_autoptr(Staging) staging = g_new(Staging, 1);
	*staging = (Staging){ folder, g_ptr_array_new_with_free_func(free_file) };
	if (!staging->folder)
		return NULL;
	g_autofree char *before = g_build_filename(staging->folder, "a", NULL);
	g_autofree char *after = g_build_filename(staging->folder, "b", NULL);
	return folder_make(before, error) && folder_make(after, error) ? g_steal_pointer(&staging) : NULL;
}

Staging *staging_new(GError **error)
{
	return furnish(g_dir_make_tmp("raphael-XXXXXX", error), error);
}

Staging *staging_new_at(const char *folder, GError **error)
{
	folder_remove(folder);
	if (mkdir(folder, 0700) == 0)
		return furnish(g_strdup(folder), error);
	error_set_errno(error, "create", folder);
	return NULL;
}

void staging_free(Staging *staging)
{
	if (staging->folder)
		folder_remove(staging->folder);
	g_ptr_array_unref(staging->files);
	g_free(staging->folder);
	g_free(staging);
}

StagedFile *staging_add(Staging *staging, char side, guint number, const char *path, const Content *content)
{
	StagedFile *file = g_new(StagedFile, 1);
	*file = (StagedFile){ path, *content, g_strdup_printf("%s/%c/%u", staging->folder, side, number) };
	g_ptr_array_add(staging->files, file);
	return file;
}

static bool try_source(StagedFile *file, const char *source, int64_t max_bytes, GError **error)
{
	struct stat info;
	if (file->found || lstat(source, &info) != 0)
		return true;
	return info.st_size > max_bytes || copy_file(source, file->target, &file->content, &file->found, error);
}

static bool fetch_from_files(StagedFile *file, const Objects *objects, const char *const *roots, int64_t max_bytes,
                             GError **error)
{
	g_autofree char *copy = objects_path(objects, &file->content);
	if (!try_source(file, copy, max_bytes, error))
		return false;
	EACH_STRING (root, roots) {
		g_autofree char *path = g_build_filename(root, file->path, NULL);
		if (!try_source(file, path, max_bytes, error))
			return false;
	}
	return true;
}

bool staging_fetch(Staging *staging, const Objects *objects, const Snapshot *snapshot, const char *const *roots,
                   int64_t max_bytes, GError **error)
{
	EACH (StagedFile, file, staging->files)
		if (!fetch_from_files(file, objects, roots, max_bytes, error))
			return false;
	/* The table needs no check of its own: what it leads to is checked. */
	g_autofree char *path = objects_path(objects, &snapshot->git_blobs);
	g_autoptr(GMappedFile) table = g_mapped_file_new(path, false, NULL);
	EACH_STRING (name, table ? snapshot->git_dirs : NULL) {
		g_autofree char *git_dir = g_canonicalize_filename(name, roots[0]);
		if (!git_blobs_fetch(g_mapped_file_get_contents(table), g_mapped_file_get_length(table),
		                     &(GitCall){ roots[0], git_dir }, staging->files, max_bytes, error))
			return false;
	}
	return true;
}
