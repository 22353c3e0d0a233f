#include "scan/git_blobs.h"

#include "base/path.h"
#include "base/text.h"
#include "scan/copy.h"
#include "scan/thread_pool.h"

#include <fcntl.h>
#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/version.h>
#include <stdlib.h>

enum {
	LINES_PER_JOB = 128,
};

typedef struct {
	const LiveTree *live;
	const char *top;
	GPtrArray *lines;   /* of ls-tree: "MODE blob ID\tPATH" */
	GitBlob *git_blobs; /* one for each line; without a blob if the file is not that blob */
} BlobMatching;

typedef struct {
	const struct nettle_hash *algorithm;
	union {
		struct sha1_ctx sha1;
		struct sha256_ctx sha256;
	} state;
} BlobHasher;

static bool feed_blob(const void *bytes, size_t size, void *data)
{
	BlobHasher *hasher = data;
	hasher->algorithm->update(&hasher->state, size, bytes);
	return true;
}

static bool hash_as_blob(const char *path, size_t id_size, uint8_t id[HASH_BYTES])
{
	BlobHasher hasher = { id_size == SHA1_DIGEST_SIZE ? &nettle_sha1 : &nettle_sha256 };
	struct stat info;
	if (lstat(path, &info) != 0 || !(S_ISREG(info.st_mode) || S_ISLNK(info.st_mode)))
		return false;
	g_autofree char *header = g_strdup_printf("blob %jd", (intmax_t)info.st_size);
	hasher.algorithm->init(&hasher.state);
	feed_blob(header, strlen(header) + 1, &hasher);
	if (!content_stream(AT_FDCWD, path, &info, feed_blob, &hasher))
		return false;
#if NETTLE_VERSION_MAJOR >= 4
	hasher.algorithm->digest(&hasher.state, id);
#else
	hasher.algorithm->digest(&hasher.state, hasher.algorithm->digest_size, id);
#endif
	return true;
}

static const FolderEntry *find_file(const Folder *folder, char *path)
{
	for (;;) {
		const FolderEntry *entry = folder_find(folder, strsep(&path, "/"));
		if (!entry || !entry_counts(folder, entry) || entry->is_folder != (path != NULL))
			return NULL;
		if (!path)
			return entry;
		folder = entry->folder;
	}
}

static void match_line(const BlobMatching *matching, const char *line, GitBlob *blob)
{
	const char *name = strchr(line, '\t'), *id = line + strlen("100644 blob ");
	if (!name || name <= id || name - id > HASH_HEX_LENGTH || !g_str_has_prefix(line + strlen("100644"), " blob "))
		return;
	g_autofree char *path = g_build_filename(matching->top, name + 1, NULL);
	g_autofree char *relative = path_relative_to(path, matching->live->root);
	const FolderEntry *entry = relative ? find_file(matching->live->folder, relative) : NULL;
	size_t length = (size_t)(name - id);
	if (!entry || !content_has_bytes(&entry->content) || !hash_as_blob(path, length / 2, blob->id))
		return;
	char hex[HASH_HEX_LENGTH];
	base16_encode_update(hex, length / 2, blob->id);
	memcpy(blob->digest, entry->content.digest, HASH_BYTES);
	blob->id_size = memcmp(hex, id, length) == 0 ? (uint8_t)(length / 2) : 0;
}

static void match_lines(PoolThread *thread, void *job, void *data)
{
	const BlobMatching *matching = data;
	size_t first = (size_t)((GitBlob *)job - matching->git_blobs);
	for (size_t i = first; i < MIN(first + LINES_PER_JOB, matching->lines->len); i++)
		match_line(matching, matching->lines->pdata[i], &matching->git_blobs[i]);
	thread_pool_count_work(thread, LINES_PER_JOB);
}

typedef struct {
	const LiveTree *live;
	GString *table;
	GStrv *git_dirs;
} BlobSearch;

/* A repository that cannot answer, as one with no commit, has no blobs to offer. */
static void search_repository(const BlobSearch *search, const Repository *repository)
{
	GitCall call = repository_call(repository);
	g_autofree char *part = path_relative_to(search->live->root, repository->top);
	g_autoptr(GString) listing =
	        git_run(&call, GIT_ARGS("ls-tree", "-r", "-z", "HEAD", "--", part ? part : "."), NULL);
	if (!listing)
		return;
	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	EACH_FIELD (line, listing)
		g_ptr_array_add(lines, (char *)line);
	g_autofree GitBlob *git_blobs = g_new0(GitBlob, lines->len);
	BlobMatching matching = { search->live, repository->top, lines, git_blobs };
	PoolThread *thread = thread_pool_new(match_lines, &matching);
	for (guint i = 0; i < lines->len; i += LINES_PER_JOB)
		thread_pool_add(thread, &git_blobs[i]);
	thread_pool_finish(thread);
	for (guint i = 0; i < lines->len; i++)
		if (git_blobs[i].id_size)
			g_string_append_len(search->table, (const char *)&git_blobs[i], sizeof(GitBlob));
	g_autofree char *inside = path_relative_to(repository->git_dir, search->live->root);
	strings_add(search->git_dirs, inside ? inside : repository->git_dir);
}

static bool search_if_nested(const char *path, const FolderEntry *entry, void *data)
{
	const BlobSearch *search = data;
	if (!entry->is_folder || !folder_find(entry->folder, ".git"))
		return true;
	g_autofree char *top = g_build_filename(search->live->root, path, NULL);
	g_autoptr(Repository) repository = repository_at(top);
	if (repository)
		search_repository(search, repository);
	return true;
}

static int compare_digests(const void *a, const void *b)
{
	return memcmp(a, b, HASH_BYTES);
}

GString *git_blobs_list(const LiveTree *live, GStrv *git_dirs)
{
	BlobSearch search = { live, g_string_new(NULL), git_dirs };
	if (live->repository)
		search_repository(&search, live->repository);
	live_tree_each(live, search_if_nested, &search);
	qsort(search.table->str, search.table->len / sizeof(GitBlob), sizeof(GitBlob), compare_digests);
	return search.table;
}

const GitBlob *git_blobs_find(const char *table, size_t size, const Content *content)
{
	return size ? bsearch(content->digest, table, size / sizeof(GitBlob), sizeof(GitBlob), compare_digests) : NULL;
}

/* Reads cat-file's answers: "ID missing\n", or "ID blob SIZE\n", the bytes and "\n". */
typedef struct {
	GPtrArray *asked;
	guint next;
	int64_t max_bytes;
	GString *header;
	StagedFile *current; /* whose bytes are coming */
	size_t left;         /* with the newline after them */
	Copy copy;
	GError *error;
} BatchReader;

static void begin_answer(BatchReader *reader)
{
	const char *size = strstr(reader->header->str, " blob ");
	StagedFile *file = reader->next < reader->asked->len ? reader->asked->pdata[reader->next++] : NULL;
	reader->left = size ? (size_t)g_ascii_strtoull(size + strlen(" blob "), NULL, 10) + 1 : 0;
	g_string_truncate(reader->header, 0);
	if (!size || !file || reader->error || (int64_t)reader->left - 1 > reader->max_bytes)
		return;
	reader->current = file;
	copy_begin(&reader->copy, file->target);
}

static void end_answer(BatchReader *reader)
{
	StagedFile *file = g_steal_pointer(&reader->current);
	if (file && !copy_end(&reader->copy, &file->content, &file->found, &reader->error))
		file->found = false;
}

static void read_answers(const char *bytes, size_t size, void *data)
{
	BatchReader *reader = data;
	for (size_t step = 0; size; bytes += step, size -= step) {
		step = reader->left ? MIN(size, reader->left) : 1;
		if (!reader->left) {
			g_string_append_c(reader->header, *bytes);
			if (*bytes == '\n')
				begin_answer(reader);
			continue;
		}
		reader->left -= step;
		if (reader->current)
			copy_write(bytes, step - !reader->left, &reader->copy);
		if (!reader->left)
			end_answer(reader);
	}
}

bool git_blobs_fetch(const char *table, size_t size, const GitCall *repository, const GPtrArray *files,
                     int64_t max_bytes, GError **error)
{
	g_autoptr(GPtrArray) asked = g_ptr_array_new();
	g_autoptr(GString) questions = g_string_new(NULL);
	EACH (StagedFile, file, files) {
		const GitBlob *blob = file->found ? NULL : git_blobs_find(table, size, &file->content);
		if (!blob)
			continue;
		g_autofree char *id = hash_to_hex(blob->id);
		g_string_append_printf(questions, "%.*s\n", 2 * blob->id_size, id);
		g_ptr_array_add(asked, file);
	}
	if (!asked->len)
		return true;
	g_autoptr(GString) header = g_string_new(NULL);
	BatchReader reader = { asked, .max_bytes = max_bytes, .header = header };
	GitCall call = *repository;
	call.input = questions;
	call.sink = read_answers;
	call.data = &reader;
	g_autoptr(GError) fault = NULL;
	/* A repository that has gone only leaves files unfound. */
	bool no_git = !git_do(&call, GIT_ARGS("cat-file", "--batch"), &fault) && error_status(fault) == EXIT_USAGE;
	end_answer(&reader);
	if (reader.error || no_git)
		g_propagate_error(error, reader.error ? reader.error : g_steal_pointer(&fault));
	return !reader.error && !no_git;
}
