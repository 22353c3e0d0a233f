#include "tree/borrow.h"

#include "base/path.h"
#include "base/text.h"
#include "tree/copy.h"
#include "tree/pool.h"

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
	GPtrArray *lines; /* of ls-tree: "MODE blob ID\tPATH" */
	Loan *loans;      /* one for each line; without a blob if the file is not that blob */
} Audit;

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

static const Entry *find_file(const Folder *folder, char *path)
{
	for (;;) {
		const Entry *entry = folder_find(folder, strsep(&path, "/"));
		if (!entry || !entry_counts(folder, entry) || entry->is_folder != (path != NULL))
			return NULL;
		if (!path)
			return entry;
		folder = entry->folder;
	}
}

static void audit_line(const Audit *audit, const char *line, Loan *loan)
{
	const char *name = strchr(line, '\t'), *id = line + strlen("100644 blob ");
	if (!name || name <= id || name - id > HASH_HEX_LENGTH || !g_str_has_prefix(line + strlen("100644"), " blob "))
		return;
	g_autofree char *path = g_build_filename(audit->top, name + 1, NULL);
	g_autofree char *relative = path_relative_to(path, audit->live->root);
	const Entry *entry = relative ? find_file(audit->live->folder, relative) : NULL;
	size_t length = (size_t)(name - id);
	if (!entry || !content_has_bytes(&entry->content) || !hash_as_blob(path, length / 2, loan->blob))
		return;
	char hex[HASH_HEX_LENGTH];
	base16_encode_update(hex, length / 2, loan->blob);
	memcpy(loan->digest, entry->content.digest, HASH_BYTES);
	loan->blob_size = memcmp(hex, id, length) == 0 ? (uint8_t)(length / 2) : 0;
}

static void audit_lines(Crew *crew, void *job, void *data)
{
	const Audit *audit = data;
	size_t first = (size_t)((Loan *)job - audit->loans);
	for (size_t i = first; i < MIN(first + LINES_PER_JOB, audit->lines->len); i++)
		audit_line(audit, audit->lines->pdata[i], &audit->loans[i]);
	crew_count(crew, LINES_PER_JOB);
}

typedef struct {
	const LiveTree *live;
	GString *table;
	GStrv *git_dirs;
} Search;

/* A repository that cannot answer, as one with no commit, lends nothing. */
static void search_repository(const Search *search, const Repository *repository)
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
	g_autofree Loan *loans = g_new0(Loan, lines->len);
	Audit audit = { search->live, repository->top, lines, loans };
	Crew *crew = crew_new(audit_lines, &audit);
	for (guint i = 0; i < lines->len; i += LINES_PER_JOB)
		crew_add(crew, &loans[i]);
	crew_finish(crew);
	for (guint i = 0; i < lines->len; i++)
		if (loans[i].blob_size)
			g_string_append_len(search->table, (const char *)&loans[i], sizeof(Loan));
	g_autofree char *inside = path_relative_to(repository->git_dir, search->live->root);
	strings_add(search->git_dirs, inside ? inside : repository->git_dir);
}

static bool search_if_nested(const char *path, const Entry *entry, void *data)
{
	const Search *search = data;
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

GString *loans_find(const LiveTree *live, GStrv *git_dirs)
{
	Search search = { live, g_string_new(NULL), git_dirs };
	if (live->repository)
		search_repository(&search, live->repository);
	live_tree_each(live, search_if_nested, &search);
	qsort(search.table->str, search.table->len / sizeof(Loan), sizeof(Loan), compare_digests);
	return search.table;
}

const Loan *loans_look_up(const char *table, size_t size, const Content *content)
{
	return size ? bsearch(content->digest, table, size / sizeof(Loan), sizeof(Loan), compare_digests) : NULL;
}

/* Reads cat-file's answers: "ID missing\n", or "ID blob SIZE\n", the bytes and "\n". */
typedef struct {
	GPtrArray *asked;
	guint next;
	int64_t max_bytes;
	GString *header;
	Wanted *current; /* whose bytes are coming */
	size_t left;     /* with the newline after them */
	Copy copy;
	GError *error;
} Answers;

static void begin_answer(Answers *answers)
{
	const char *size = strstr(answers->header->str, " blob ");
	Wanted *wanted = answers->next < answers->asked->len ? answers->asked->pdata[answers->next++] : NULL;
	answers->left = size ? (size_t)g_ascii_strtoull(size + strlen(" blob "), NULL, 10) + 1 : 0;
	g_string_truncate(answers->header, 0);
	if (!size || !wanted || answers->error || (int64_t)answers->left - 1 > answers->max_bytes)
		return;
	answers->current = wanted;
	copy_begin(&answers->copy, wanted->target);
}

static void end_answer(Answers *answers)
{
	Wanted *wanted = g_steal_pointer(&answers->current);
	if (wanted && !copy_end(&answers->copy, &wanted->content, &wanted->found, &answers->error))
		wanted->found = false;
}

static void read_answers(const char *bytes, size_t size, void *data)
{
	Answers *answers = data;
	for (size_t step = 0; size; bytes += step, size -= step) {
		step = answers->left ? MIN(size, answers->left) : 1;
		if (!answers->left) {
			g_string_append_c(answers->header, *bytes);
			if (*bytes == '\n')
				begin_answer(answers);
			continue;
		}
		answers->left -= step;
		if (answers->current)
			copy_write(bytes, step - !answers->left, &answers->copy);
		if (!answers->left)
			end_answer(answers);
	}
}

bool loans_collect(const char *table, size_t size, const GitCall *lender, const GPtrArray *wanted, int64_t max_bytes,
                   GError **error)
{
	g_autoptr(GPtrArray) asked = g_ptr_array_new();
	g_autoptr(GString) questions = g_string_new(NULL);
	EACH (Wanted, file, wanted) {
		const Loan *loan = file->found ? NULL : loans_look_up(table, size, &file->content);
		if (!loan)
			continue;
		g_autofree char *id = hash_to_hex(loan->blob);
		g_string_append_printf(questions, "%.*s\n", 2 * loan->blob_size, id);
		g_ptr_array_add(asked, file);
	}
	if (!asked->len)
		return true;
	g_autoptr(GString) header = g_string_new(NULL);
	Answers answers = { asked, .max_bytes = max_bytes, .header = header };
	GitCall call = *lender;
	call.input = questions;
	call.sink = read_answers;
	call.data = &answers;
	g_autoptr(GError) fault = NULL;
	/* A repository that has gone only leaves files unfound. */
	bool no_git = !git_do(&call, GIT_ARGS("cat-file", "--batch"), &fault) && error_status(fault) == EXIT_USAGE;
	end_answer(&answers);
	if (answers.error || no_git)
		g_propagate_error(error, answers.error ? answers.error : g_steal_pointer(&fault));
	return !answers.error && !no_git;
}
