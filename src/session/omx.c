#include "session/omx.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "intake/intake.h"
#include "session/interactive.h"

#define NOTE STATE_FOLDER "/.omx-import"

static char *hash_of_list(const char *root)
{
	g_autofree char *path = g_build_filename(root, OMX_LIST, NULL);
	g_autofree char *text = interactive_read(path);
	return hash_bytes(text ? text : "", text ? strlen(text) : 0);
}

bool omx_list_is_spent(const char *root, const Goal *continued)
{
	g_autofree char *path = g_build_filename(root, NOTE, NULL);
	g_autofree char *note = interactive_read(path);
	g_autofree char *hash = hash_of_list(root);
	return note && g_str_has_prefix(note, hash) &&
	       !(continued && text_equal(g_strstrip(note + strlen(hash)), continued->state->contract->goal_id));
}

bool omx_note_import(const Goal *goal, GError **error)
{
	g_autofree char *path = g_build_filename(goal->root, NOTE, NULL);
	g_autofree char *hash = hash_of_list(goal->root);
	g_autofree char *note = g_strdup_printf("%s %s\n", hash, goal->state->contract->goal_id);
	return file_replace(path, note, strlen(note), 0666, error);
}
