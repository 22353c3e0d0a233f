/* The register of what checks left behind: a checksummed file in the goal's folder, changed under a lock. */
#pragma once
#include "git/repository.h"
#include "scan/delta.h"

typedef struct {
	char *path;
	uint64_t stamp;   /* of the file, when it was read */
	uint64_t key;     /* differs whenever `left` does */
	GHashTable *left; /* by path, the Content that a check left; KIND_FOLDER for a folder that one made */
} ByProducts;

void by_products_init(ByProducts *products, const char *goal_folder);
void by_products_clear(ByProducts *products);

/* Reads the file again if it may have changed, or if `force`. */
MUST_CHECK bool by_products_refresh(ByProducts *products, bool force, GError **error);

/* For a delta from the baseline: what a check left there, or NULL if it is no by-product. */
const Content *by_products_find(const ByProducts *products, const Delta *delta);

/* Whether `path` lies in a folder that a check made. */
bool by_products_hold_folder_of(const ByProducts *products, const char *path);

/* What a check did to the tree. */
typedef struct {
	Objects *objects;
	const Content *baseline;
	const char *root;
	Repository *repository;          /* or NULL */
	const GPtrArray *before, *after; /* deltas from the baseline */
	char *const *moved_before;       /* by the same check's run just before, or NULL */
} CheckEffect;

/* Durably notes its by-products. `created` gets the deltas of those that are new, outside a by-product folder. */
MUST_CHECK bool by_products_note(ByProducts *products, const CheckEffect *effect, GPtrArray *created, GError **error);

/* Durably makes these files ordinary changes again. */
MUST_CHECK bool by_products_forget(ByProducts *products, char *const *paths, GError **error);

/*
 * Durably takes over the entries of `earlier` for the files that `deltas` remove from a baseline, and for
 * the folders that are then gone from its `root`.
 */
MUST_CHECK bool by_products_inherit(ByProducts *products, const ByProducts *earlier, const GPtrArray *deltas,
                                    Objects *objects, const Content *root, GError **error);

/* The tree before a check that is running, kept in the file `path` without a sync. */
void check_note_write(const char *path, const char *baseline, const GPtrArray *before);

/* NULL if there is no whole note for this baseline. */
GPtrArray *check_note_read(const char *path, const char *baseline);
