/*
 * A node of the Merkle tree: one folder's entries, sorted by name. It is either a folder of the work
 * tree as it was last seen, with what spares looking again, or a listing read back from a snapshot.
 */
#pragma once
#include "scan/content.h"

typedef struct Folder Folder;

typedef enum {
	COVER_UNDECIDED,
	COVER_PLAIN,
	COVER_LEFT_OUT,   /* ignored, and not pinned */
	COVER_PINNED,     /* ignored; but it, or something below it, is tracked, in the baseline or named by a rule */
	COVER_SUBMODULE,  /* an ignored folder that is tracked as a whole */
	COVER_SELF_HIDING /* an ignored .gitignore: it counts if anything beside it does */
} Cover;

typedef struct {
	union {
		uint64_t stamp; /* of a file, when `content` was read; 0 if it proves nothing */
		Folder *folder; /* owned; NULL if it is left out, and in a listing */
	};
	uint32_t name; /* an offset into the folder's names */
	Content content;
	uint8_t cover;
	bool is_folder;
	bool unusual_mode : 1; /* of a file: see mode_if_unusual() */
	bool stale : 1;        /* must be read again even if no file system event names it */
} FolderEntry;

/* What was true when a folder's entries were decided. If one differs now, they are decided again. */
typedef struct {
	uint64_t stamp;                       /* of the folder, when it was listed */
	uint64_t rules_key;                   /* of the ignore rules that reached it from above */
	uint64_t pins_key;                    /* of the index and the baseline that reached it from above */
	uint64_t own_rules_key, own_pins_key; /* the same with its own .gitignore and .git */
} FolderKeys;

struct Folder {
	FolderEntry *entries;
	char *names;
	uint32_t count, names_size;
	FolderKeys keys;
	Content content;       /* KIND_NONE if nothing in it is covered */
	bool in_cache;         /* `entries` and `names` lie in the loaded cache */
	bool watched;          /* events have told of every change since it was last looked at in full */
	bool due;              /* something at or below it has to be looked at */
	bool relist;           /* an event said that its names changed */
	bool visited, altered; /* by the walk in progress */
};

void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

static inline const char *entry_name(const Folder *folder, const FolderEntry *entry)
{
	return folder->names + entry->name;
}

/* Whether the entry is part of the fingerprint. */
static inline bool entry_counts(const Folder *folder, const FolderEntry *entry)
{
	return entry->content.kind && folder->content.kind;
}

#define EACH_ENTRY(entry, folder)                                                                                      \
	for (FolderEntry *entry = (folder)->entries; entry && entry < (folder)->entries + (folder)->count; entry++)

FolderEntry *folder_find(const Folder *folder, const char *name);

/* Replaces the entries by a sorted copy of `entries`, whose names lie in `names`. */
void folder_set_entries(Folder *folder, GArray *entries, const GString *names);

/* Lists the open folder anew; an entry that stays keeps what is known of it. -1 empties it. False with errno. */
MUST_CHECK bool folder_relist(Folder *folder, int fd);

/* Computes `content` from the entries. */
void folder_hash(Folder *folder);

/* A listing is, for each entry that counts: the kind's letter, the name, a NUL and the digest. */
void listing_append(GString *listing, const char *name, const Content *content);
GString *folder_to_listing(const Folder *folder);

/* Takes over `listing`. NULL if it is malformed. */
Folder *folder_from_listing(char *listing, size_t size);

/* The permission bits of a file or a folder, or 0 if a new one would get the same. */
mode_t mode_if_unusual(const struct stat *info);
